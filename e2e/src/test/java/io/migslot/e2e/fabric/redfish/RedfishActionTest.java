package io.migslot.e2e.fabric.redfish;

import static org.assertj.core.api.Assertions.assertThat;

import io.migslot.e2e.fabric.contract.MemoryJournal;
import io.migslot.e2e.fabric.redfish.SimRedfish.Completion;
import io.migslot.e2e.fabric.redfish.SimRedfish.Etags;
import io.migslot.e2e.fabric.redfish.SimRedfish.TaskEnd;
import io.migslot.e2e.fabric.redfish.SimRedfish.When;
import io.migslot.placement.fabric.FabricException.Kind;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class RedfishActionTest extends RedfishRig {
  @ParameterizedTest
  @CsvSource({
    "OK, COMPLETED, STRONG, 200",
    "NO_CONTENT, COMPLETED, ABSENT, 204",
    "TASK, COMPLETED, WEAK, 202",
    "TASK, GONE_404, IN_BODY, 202",
    "TASK, GONE_410, STRONG, 202",
    "MONITOR_ONLY, COMPLETED, ABSENT, 202",
    "MONITOR_ONLY, GONE_404, STRONG, 202",
    "MONITOR_ONLY, GONE_410, STRONG, 202"
  })
  void eachKindOfSuccessTakesOneAction(Completion reply, TaskEnd end, Etags etags, int status) {
    sim.completion(reply);
    sim.taskEnd(end);
    sim.etags(etags);

    attach();
    assertSettled("+a");
    detach();

    assertSettled("+a", "-a");
    assertThat(sim.log()).containsExactly("add gpu-0 a: " + status, "remove gpu-0 a: " + status);
  }

  @ParameterizedTest
  @EnumSource(names = {"EXCEPTION", "EXCEPTION_AND_FAILED_BLOCK"})
  void aFailedTaskIsARefusalWithItsReason(TaskEnd end) {
    sim.completion(Completion.TASK);
    sim.taskEnd(end);

    assertThat(fails(Kind.REFUSED, this::attach)).hasMessageContaining("the link did not train");

    assertSettled();
    assertThat(device().reachableBy().isEmpty()).isEqualTo(end != TaskEnd.EXCEPTION);
  }

  @Test
  void aMonitorsErrorIsNotTakenForTheActionsEnd() {
    sim.completion(Completion.MONITOR_ONLY);
    sim.composingHidden(true);
    sim.pauseTasks();
    var polls = new AtomicInteger();
    tap.on(
        call -> call.path.contains("TaskMonitors"),
        call -> {
          if (polls.incrementAndGet() == 3) sim.finishTasks();
          if (polls.get() > 1) call.reply(500, "");
        });

    attach();

    assertSettled("+a");
  }

  @Test
  void aMonitorThatEndsInAnErrorGivesItsReason() {
    restart(AMPLE, BRIEF);
    sim.completion(Completion.MONITOR_ONLY);
    sim.taskEnd(TaskEnd.EXCEPTION);
    tap.on(
        call -> call.path.contains("TaskMonitors"),
        call -> {
          sim.finishTasks();
          call.pass();
        });

    assertThat(fails(Kind.UNAVAILABLE, this::attach)).hasMessageContaining("did not train");

    assertSettled();
  }

  @Test
  void retryAfterIsHonouredUpToTheCommitTimeout() {
    restart(AMPLE, Duration.ofSeconds(1));
    sim.completion(Completion.MONITOR_ONLY);
    sim.retryAfter(3600);
    sim.pauseTasks();

    fails(Kind.UNAVAILABLE, this::attach);

    assertThat(tap.calls).filteredOn(call -> call.path.contains("TaskMonitors")).hasSize(1);
  }

  @ParameterizedTest
  @CsvSource({
    "false, false, AddResourceBlock /redfish/v1/TaskService/Tasks/1",
    "false, true, AddResourceBlock /redfish/v1/TaskService/Tasks/1",
    "true, false, AddResourceBlock",
    "true, true, AddResourceBlock"
  })
  void nothingSettlesOrIsSentWhileATaskRuns(boolean replyLost, boolean hidden, String note) {
    restart(AMPLE, BRIEF);
    sim.completion(Completion.TASK);
    sim.composingHidden(hidden);
    sim.pauseTasks();
    if (replyLost) sim.loseNextReply();

    fails(Kind.UNAVAILABLE, this::attach);
    restart(AMPLE, BRIEF);
    assertThat(fails(Kind.UNAVAILABLE, this::settle)).hasMessageContaining("still running");
    fails(Kind.UNAVAILABLE, this::detach);
    assertThat(journal.edit()).isEqualTo(note);

    sim.finishTasks();
    attach();
    assertSettled("+a");
    assertThat(sim.log()).hasSize(1);
  }

  @Test
  void aComposingBlockIsNeitherFreeNorSettledEvenWithNoTaskList() {
    restart(AMPLE, BRIEF);
    sim.completion(Completion.TASK);
    sim.pauseTasks();
    sim.loseNextReply();
    edit("/v1/", json -> json.remove("Tasks"));

    fails(Kind.UNAVAILABLE, this::attach);

    assertThat(journal.edit()).isNotNull();
    assertThat(device().reachableBy()).isEmpty();
    fails(Kind.BUSY, () -> fabric.attach(change("b"), new MemoryJournal()));
    fails(Kind.BUSY, () -> fabric.detach(change("a"), new MemoryJournal()));
    assertThat(sim.log()).hasSize(1);
  }

  @Test
  void anActionThatArrivesAfterItWasGivenUpFindsItsSessionEnded() throws Exception {
    restart(AMPLE, BRIEF);
    sim.etags(Etags.ABSENT);
    var hold = sim.hold(When.BEFORE);
    var status = new CompletableFuture<Integer>();
    tap.on(
        RedfishRig::isAction,
        call -> {
          call.exchange.close();
          status.complete(call.deliver().statusCode());
        });

    fails(Kind.UNAVAILABLE, this::attach);
    hold.awaitCaller(AMPLE);
    hold.release();

    assertThat(status.get()).isEqualTo(401);
    assertSettled();
  }

  @Test
  void aSuccessThatTheBlockNeverShowsIsNoAttach() {
    restart(AMPLE, BRIEF);
    tap.on(RedfishRig::isAction, call -> call.reply(204, ""));

    assertThat(fails(Kind.UNAVAILABLE, this::attach)).hasMessageContaining("shows no result");
  }

  @Test
  void aProxysErrorIsNotTakenForARefusal() {
    tap.on(
        RedfishRig::isAction,
        call -> {
          call.deliver();
          call.reply(503, "upstream reset");
        });

    attach();

    assertSettled("+a");
  }

  @ParameterizedTest
  @CsvSource({
    "400, Base.1.19.ActionNotSupported, REFUSED",
    "403, Base.1.19.InsufficientPrivilege, UNAVAILABLE",
    "409, Base.1.19.ResourceInUse, BUSY",
    "409, Composition.1.1.ResourceBlockInUse, REFUSED",
    "500, Composition.1.1.IncompatibleZone, REFUSED",
    "503, Base.1.19.ServiceTemporarilyUnavailable, BUSY"
  })
  void aClearNoClearsTheJournal(int status, String id, Kind kind) {
    var body = "{\"error\": {\"code\": \"" + id + "\"}}";
    tap.on(RedfishRig::isAction, call -> call.reply(status, body));

    assertThat(fails(kind, this::attach)).hasMessageContaining(id);

    assertSettled();
  }

  @Test
  void busyIsNotSaidOfACallInWhichAnEarlierActionTookEffect() {
    restart(AMPLE, BRIEF);
    sim.completion(Completion.TASK);
    sim.pauseTasks();
    fails(Kind.UNAVAILABLE, this::attach);
    tap.always(
        call -> {
          sim.finishTasks();
          if (isAction(call)) call.reply(409, "");
          else call.pass();
        });

    fails(Kind.UNAVAILABLE, this::detach);

    assertSettled("+a");
  }

  @ParameterizedTest
  @EnumSource(names = "ABSENT", mode = EnumSource.Mode.EXCLUDE)
  void aStaleEtagLeadsToAFreshReading(Etags etags) {
    sim.etags(etags);
    var other = sim.addSpare(CARD);
    var actions = new AtomicInteger();
    tap.on(
        RedfishRig::isAction,
        call -> {
          if (actions.incrementAndGet() == 1) sim.model(gpu, "renamed");
          if (actions.get() == 2) sim.composeAsAdministrator(other, "a");
          call.pass();
        });

    attach();

    assertThat(sim.log())
        .containsExactly("add gpu-0 a: 428", "add gpu-0 a: 428", "add gpu-0 a: 204");
  }

  @Test
  void etagsThatAreAlwaysStaleMeanBusy() {
    tap.on(
        RedfishRig::isAction,
        call -> {
          sim.model(gpu, "renamed");
          call.pass();
        });

    fails(Kind.BUSY, this::attach);

    assertSettled();
  }

  @ParameterizedTest
  @EnumSource(names = {"STRONG", "ABSENT"})
  void aBlockThatIsTakenAtTheLastMomentIsRefused(Etags etags) {
    sim.etags(etags);
    tap.on(
        RedfishRig::isAction,
        call -> {
          sim.composeAsAdministrator(gpu, "b");
          call.pass();
        });

    fails(Kind.REFUSED, this::attach);

    assertSettled("+b");
  }

  @ParameterizedTest
  @ValueSource(strings = {"edited by someone", "AddResourceBlock ELSEWHERE/redfish/v1/"})
  void aStrangeNoteIsWaitedOutAndNotFollowed(String note) throws Exception {
    restart(AMPLE, BRIEF);
    var elsewhere = anotherTap();
    journal.edit(note.replace("ELSEWHERE", elsewhere.url().toString()));

    settle();

    assertSettled();
    assertThat(elsewhere.calls).isEmpty();
  }
}
