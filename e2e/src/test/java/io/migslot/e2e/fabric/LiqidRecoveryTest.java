package io.migslot.e2e.fabric;

import static org.assertj.core.api.Assertions.assertThat;

import io.migslot.e2e.fabric.SimLiqid.Commit;
import io.migslot.e2e.fabric.SimLiqid.Errors;
import io.migslot.e2e.fabric.SimLiqid.Step;
import io.migslot.e2e.fabric.SimLiqid.When;
import io.migslot.placement.fabric.FabricException.Kind;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Any failure ends in one attach and no open edit, and leaves an administrator's edit alone. */
class LiqidRecoveryTest extends LiqidRig {
  static Stream<Arguments> crashes() {
    var cases = Stream.<Arguments>builder();
    for (var step : List.of(Step.OPEN, Step.STAGE, Step.COMMIT)) {
      for (var when : When.values()) {
        for (var errors : Errors.values()) {
          cases
              .add(Arguments.of(step, when, errors, false))
              .add(Arguments.of(step, when, errors, true));
        }
      }
    }
    return cases.build();
  }

  @ParameterizedTest
  @MethodSource("crashes")
  void survivesACrash(Step step, When when, Errors errors, boolean stagedVisible) throws Exception {
    sim.errors(errors);
    sim.stagedVisible(stagedVisible);

    crash(step, when);
    assertThat(journal.open).isTrue();
    attach();

    assertAttachedOnce();
  }

  @ParameterizedTest
  @CsvSource({"CANCEL, BEFORE", "CANCEL, AFTER", "OPEN, BEFORE", "OPEN, AFTER"})
  void survivesASecondCrashWhileRecovering(Step step, When when) throws Exception {
    sim.stagedVisible(true);
    crash(Step.COMMIT, When.AFTER);

    crash(step, when);
    attach();

    assertAttachedOnce();
  }

  @ParameterizedTest
  @CsvSource({"OPEN, false", "OPEN, true", "STAGE, false", "STAGE, true"})
  void aLostReplyClosesTheEditAtOnce(Step step, boolean stagedVisible) {
    sim.stagedVisible(stagedVisible);
    sim.loseReplyAfter(step);

    attachFails(Kind.UNAVAILABLE);
    assertNothingOpen();
    assertThat(sim.log()).doesNotHaveDuplicates().endsWith(CANCEL + " a: ok");
    attach();

    assertAttachedOnce();
  }

  @ParameterizedTest
  @EnumSource(names = "ACCEPTED_THEN_FAILURE", mode = EnumSource.Mode.EXCLUDE)
  void aCommitWithALostReplyIsFoundNotRepeated(Commit commit) {
    sim.commit(commit);
    sim.loseReplyAfter(Step.COMMIT);

    attach();

    assertThat(sim.log()).filteredOn(line -> line.startsWith(COMMIT)).hasSize(1);
    assertAttachedOnce();
  }

  /** Reads too: the network dies at request 1, then at request 2, until none is left. */
  @ParameterizedTest
  @CsvSource({"false, false", "false, true", "true, false", "true, true"})
  void survivesAnOutageFromAnyRequestOn(boolean delivered, boolean stagedVisible) {
    attach();
    int requests = relay.calls.size();
    for (int i = 1; i <= requests; i++) {
      sim.clear();
      plugged.clear();
      sim.addSpare(CARD);
      sim.stagedVisible(stagedVisible);
      var left = new AtomicInteger(i);
      relay.rule =
          call -> {
            int remaining = left.decrementAndGet();
            if (remaining > 0) call.pass();
            else if (remaining == 0 && delivered) call.deliver();
          };

      attachFails(Kind.UNAVAILABLE);
      relay.heal();
      attach();

      assertAttachedOnce();
    }
  }

  @Test
  void aGatewaysErrorDoesNotProveThatNoEditOpened() {
    relay.on(
        OPEN,
        call -> {
          call.deliver();
          call.reply(504, "Gateway Timeout");
        });

    attachFails(Kind.UNAVAILABLE);

    assertThat(sim.log()).containsExactly(OPEN + " a: ok", CANCEL + " a: ok");
    assertNothingOpen();
  }

  @Test
  void anEditThatOpensLateIsClosedByTheRepeat() throws Exception {
    relay.on(OPEN, _ -> {});
    attachFails(Kind.UNAVAILABLE);
    relay.calls.stream().filter(call -> call.name.equals(OPEN)).findAny().orElseThrow().deliver();
    relay.heal();
    assertThat(sim.editOpen()).isTrue();

    attach();

    assertAttachedOnce();
  }

  @Test
  void aRefusedCancelOfOurOwnEditIsTriedAgain() {
    sim.loseReplyAfter(Step.STAGE);
    relay.on(CANCEL, call -> call.reply(500, "try later"));

    attachFails(Kind.BUSY);
    relay.heal();
    attach();

    assertAttachedOnce();
  }

  @Test
  void aRefusedCancelDoesNotMakeAStagedGpuLookAttached() throws Exception {
    sim.stagedVisible(true);
    crash(Step.STAGE, When.AFTER);
    relay.on(CANCEL, call -> call.reply(500, "try later"));

    attachFails(Kind.BUSY);
    attachFails(Kind.BUSY);
    relay.heal();
    attach();

    assertAttachedOnce();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aCommitThatVanishesWithNoEffectIsNoAttach(boolean stagedVisible) {
    sim.stagedVisible(stagedVisible);
    sim.commit(Commit.ACCEPTED_THEN_FAILURE);
    relay.on("GET command/3", call -> call.reply(404, ""));

    assertThat(attachFails(Kind.UNAVAILABLE)).hasMessageContaining("vanished");

    assertNothingOpen();
  }

  @ParameterizedTest
  @EnumSource
  void waitsForAnAdministratorsEdit(Errors errors) {
    sim.errors(errors);
    sim.openAdministratorEdit("a");

    attachFails(Kind.BUSY);
    assertThat(journal.open).isFalse();
    restart();
    attachFails(Kind.BUSY);

    assertThat(sim.log()).hasSize(2).allMatch(line -> line.startsWith(OPEN + " a: refused"));
    assertAdministratorUndisturbed();
  }

  @ParameterizedTest
  @CsvSource({"true, false", "true, true", "false, false", "false, true"})
  void aFailedJournalWriteDoesNotClaimAnAdministratorsEdit(boolean failing, boolean stored) {
    sim.openAdministratorEdit("a");
    journal.hook =
        (value, store) -> {
          if (value != failing || stored) store.run();
          if (value == failing) throw new IllegalStateException("the API server timed out");
        };

    assertThat(attachFails(Kind.UNAVAILABLE)).hasMessageContaining("journal");
    assertThat(sim.log()).hasSize(failing ? 0 : 1);
    journal.hook = MemoryJournal.PLAIN;
    attachFails(Kind.BUSY);

    assertAdministratorUndisturbed();
  }

  @Test
  void anOpenThatWasNeverConsideredClaimsNothing() {
    sim.openAdministratorEdit("a");
    relay.on(OPEN, call -> call.reply(401, ""));

    attachFails(Kind.UNAVAILABLE);
    relay.heal();
    restart();
    attachFails(Kind.BUSY);

    assertAdministratorUndisturbed();
  }

  @ParameterizedTest
  @EnumSource
  void aCrashDoesNotClaimAnAdministratorsEditOfAnotherMachine(When when) throws Exception {
    sim.openAdministratorEdit("b");

    crash(Step.OPEN, when);
    attachFails(Kind.BUSY);

    assertThat(journal.open).isFalse();
    assertAdministratorUndisturbed();
  }

  private void assertAdministratorUndisturbed() {
    assertThat(sim.administratorEditCancelled()).isFalse();
    assertThat(sim.editOpen()).isTrue();
    sim.closeAdministratorEdit();
    attach();
    assertAttachedOnce();
  }

  /** From the gate on, the old client reaches neither the Director nor the journal. */
  private void crash(Step step, When when) throws Exception {
    var gate = sim.hold(step, when);
    var dying =
        CompletableFuture.runAsync(() -> attachFails(Kind.UNAVAILABLE), Thread::startVirtualThread);
    gate.awaitCaller(AMPLE);
    relay.rule = _ -> {};
    journal.hook = (_, _) -> {};
    gate.drop();
    dying.get();
    relay.heal();
    journal.hook = MemoryJournal.PLAIN;
    restart();
  }
}
