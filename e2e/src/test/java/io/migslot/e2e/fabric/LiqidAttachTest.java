package io.migslot.e2e.fabric;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.migslot.e2e.fabric.SimLiqid.Commit;
import io.migslot.e2e.fabric.SimLiqid.Errors;
import io.migslot.e2e.fabric.SimLiqid.Serials;
import io.migslot.e2e.fabric.SimLiqid.Step;
import io.migslot.e2e.fabric.SimLiqid.When;
import io.migslot.placement.fabric.Fabric;
import io.migslot.placement.fabric.Fabric.Device;
import io.migslot.placement.fabric.FabricException.Kind;
import io.migslot.placement.fabric.liqid.LiqidFabric;
import io.migslot.placement.fabric.liqid.LiqidSettings;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The client on both sides of each thing that is unknown about a real Director. */
class LiqidAttachTest extends LiqidRig {
  private static final String GPUS = "GET status/gpu?filter=false";

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void listsAttachedFreeAndUngroupedGpus(boolean groupListsFreeOnly) {
    sim.groupListsFreeOnly(groupListsFreeOnly);
    sim.addSpare(new Card("h100", "2331", "GPU-2", "1320002"));
    sim.addToSystemPool(new Card("old", "06d1", "GPU-3", "1320003"));

    attach();

    assertThat(fabric.inventory())
        .containsExactly(
            new Device("14a00", "20f1", "1320001", "a", null, Set.of()),
            new Device("14b00", "2331", "1320002", null, null, Set.of("a", "b")),
            new Device("14c00", "06d1", "1320003", null, null, Set.of()));
  }

  @ParameterizedTest
  @CsvSource({"REAL, 1320001", "NOT_APPLICABLE,", "NULL,"})
  void aSerialIsRealOrAbsent(Serials serials, String expected) {
    sim.serials(serials);

    assertThat(fabric.inventory()).extracting(Device::serial).containsExactly(expected);
  }

  @ParameterizedTest
  @EnumSource(names = {"IMMEDIATE", "ACCEPTED_THEN_SUCCESS"})
  void attachesInThreeWrites(Commit commit) {
    sim.commit(commit);

    attach();

    assertThat(sim.log())
        .containsExactly(OPEN + " a: ok", STAGE + " gpu0 a: ok", COMMIT + " a: ok");
    assertAttachedOnce();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aCommitThatEndsIn404IsCheckedAgainstTheInventory(boolean stagedVisible) {
    sim.stagedVisible(stagedVisible);
    sim.commit(Commit.ACCEPTED_THEN_404);

    attach();

    assertAttachedOnce();
  }

  @Test
  void theJournalIsSetOnlyAroundTheEdit() {
    var lastCalls = new ArrayList<String>();
    journal.hook =
        (value, store) -> {
          lastCalls.add(value + " after " + relay.calls.getLast().name);
          store.run();
        };

    attach();

    assertThat(lastCalls).containsExactly("true after " + GPUS, "false after " + COMMIT);
    assertThat(relay.calls).extracting(call -> call.name).containsSequence(GPUS, OPEN);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aFailedCommitIsARefusalThatLeavesNoEdit(boolean stagedVisible) {
    sim.stagedVisible(stagedVisible);
    sim.commit(Commit.ACCEPTED_THEN_FAILURE);

    assertThat(attachFails(Kind.REFUSED)).hasMessageContaining("FAILURE");

    assertNothingOpen();
    assertThat(plugged).isEmpty();
  }

  @ParameterizedTest
  @EnumSource
  void aGpuTakenJustBeforeOurEditIsRefused(Errors errors) {
    sim.errors(errors);
    var rival =
        new LiqidFabric(
            new LiqidSettings(sim.url(), null, null, AMPLE, AMPLE, Duration.ofMillis(1)));
    relay.on(
        OPEN,
        call -> {
          rival.attach(new Fabric.Change(gpu, "b", null), new MemoryJournal());
          call.pass();
        });

    assertThat(attachFails(Kind.REFUSED)).hasMessageContaining("stage");

    assertNothingOpen();
    assertThat(plugged).containsExactly("b GPU-1");
  }

  @ParameterizedTest
  @CsvSource({
    "14a00, far, free pool",
    "14b00, a, free pool",
    "14c00, a, on machine b",
    "ffff, a, no such NVIDIA GPU",
    "14a00, nobody, no such machine"
  })
  void refusesTheImpossibleWithNoWrite(String device, String machine, String why) {
    sim.addToSystemPool(CARD);
    fabric.attach(new Fabric.Change(sim.addSpare(CARD), "b", null), journal);
    var log = sim.log();

    assertThat(
            fails(
                Kind.REFUSED,
                () -> fabric.attach(new Fabric.Change(device, machine, null), journal)))
        .hasMessageContaining(why);

    assertThat(sim.log()).isEqualTo(log);
  }

  @ParameterizedTest
  @CsvSource({
    GPUS + ", active | online, active | online | degraded, not active and online",
    GPUS + ", 0x10de, 0x1002, no such NVIDIA GPU",
    "GET machine, pcpu0, '', no compute device"
  })
  void offersOnlyHealthyNvidiaGpusToMachinesWithAHost(
      String read, String from, String to, String why) {
    relay.on(read, call -> call.rewrite(body -> body.replace(from, to)));

    assertThat(fabric.inventory()).flatExtracting(Device::reachableBy).doesNotContain("a");
    assertThat(attachFails(Kind.REFUSED)).hasMessageContaining(why);
  }

  @Test
  void aStagedGpuIsNotReportedAsAttached() throws Exception {
    sim.stagedVisible(true);
    var before = fabric.inventory();
    var gate = sim.hold(Step.COMMIT, When.BEFORE);
    var attaching = CompletableFuture.runAsync(this::attach, Thread::startVirtualThread);
    gate.awaitCaller(AMPLE);

    assertThat(gate.waiting()).isTrue();
    assertThat(fabric.inventory()).isEqualTo(before);
    gate.release();
    attaching.get();

    assertThat(fabric.inventory())
        .extracting(Device::id, Device::machine)
        .containsExactly(tuple(gpu, "a"));
    assertAttachedOnce();
  }

  @Test
  void sendsUnknownFieldsBackUnchanged() {
    var extra = "\"future\":[0.1234567890123456789012,123456789012345678901234]";
    relay.rule =
        call -> call.rewrite(body -> body.replace("\"fabr_id\":7", extra + ",\"fabr_id\":7"));

    attach();

    var stage =
        relay.calls.stream().filter(call -> call.name.equals(STAGE)).findAny().orElseThrow();
    assertThat(stage.body)
        .containsSubsequence("deviceStatus", extra, "\"group\"", extra, "\"machine\"", extra);
  }

  @Test
  void theHostsViewIsNotTheFabricsToCheck() {
    sim.hostNeverSees(true);

    attach();

    assertThat(sim.attaches()).isEqualTo(1);
    assertThat(plugged).isEmpty();
  }

  @Test
  void waitsOutADirectorThatIsDown() {
    fabric = new LiqidFabric(new LiqidSettings(sim.url(), 7, null, AMPLE, AMPLE, Duration.ZERO));
    sim.down(true);
    fails(Kind.UNAVAILABLE, fabric::inventory);
    attachFails(Kind.UNAVAILABLE);
    assertNothingOpen();

    sim.down(false);
    attach();

    assertAttachedOnce();
  }

  @Test
  void touchesNothingWhileAnotherFabricIsSelected() {
    fabric = new LiqidFabric(new LiqidSettings(sim.url(), 8, null, AMPLE, AMPLE, Duration.ZERO));
    journal.open = true;

    assertThat(attachFails(Kind.UNAVAILABLE)).hasMessageContaining("fabric 7 selected, not 8");
    assertThat(sim.log()).isEmpty();
  }
}
