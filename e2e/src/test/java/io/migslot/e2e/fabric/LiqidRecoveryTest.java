package io.migslot.e2e.fabric;

import static org.assertj.core.api.Assertions.assertThat;

import io.migslot.e2e.fabric.SimLiqid.Commit;
import io.migslot.e2e.fabric.SimLiqid.Errors;
import io.migslot.e2e.fabric.SimLiqid.Step;
import io.migslot.e2e.fabric.SimLiqid.When;
import io.migslot.placement.fabric.FabricException.Kind;
import java.util.EnumSet;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Any failure ends with the trip made once and no edit open. */
class LiqidRecoveryTest extends LiqidRig {
  /** Dies just before and just after each write, to the Director or the journal. */
  @ParameterizedTest
  @CsvSource({
    "BORROW_AND_ATTACH, false, STATUS_WITH_ENVELOPE",
    "BORROW_AND_ATTACH, true, OK_WITH_CODE",
    "DETACH_AND_RETURN, false, NOT_JSON",
    "DETACH_AND_RETURN, true, STATUS_WITH_ENVELOPE"
  })
  void survivesACrashAtAnyWrite(Trip trip, boolean stagedVisible, Errors errors) {
    // Each of the two edits has three calls and five notes, or four if staging shows.
    int points = 2 * 2 * (stagedVisible ? 7 : 8);
    for (int point = 1; point <= points; point++) {
      prepare(trip);
      sim.stagedVisible(stagedVisible);
      sim.errors(errors);
      dieAt(point);

      goFails(Kind.UNAVAILABLE);
      revive();
      int moves = sim.attaches() + sim.detaches();
      settle();
      assertNothingOpen();
      assertThat(sim.attaches() + sim.detaches()).isEqualTo(moves);
      go();

      assertDoneOnce();
    }
    prepare(trip);
    sim.stagedVisible(stagedVisible);
    dieAt(points + 1);
    go();
  }

  @ParameterizedTest
  @CsvSource({"CANCEL, BEFORE", "CANCEL, AFTER", "OPEN, BEFORE", "OPEN, AFTER"})
  void survivesASecondCrashWhileRecovering(Step step, When when) throws Exception {
    sim.stagedVisible(true);
    crashAt(sim.hold(Step.COMMIT, When.AFTER));

    crashAt(sim.hold(step, when));
    go();

    assertDoneOnce();
  }

  static Stream<Arguments> lostReplies() {
    var cases = Stream.<Arguments>builder();
    for (var trip : List.of(Trip.BORROW_AND_ATTACH, Trip.DETACH_AND_RETURN)) {
      for (var step : EnumSet.complementOf(EnumSet.of(Step.CANCEL, Step.POOL_CANCEL))) {
        cases.add(Arguments.of(trip, step, false)).add(Arguments.of(trip, step, true));
      }
    }
    return cases.build();
  }

  @ParameterizedTest
  @MethodSource("lostReplies")
  void aLostReplyLeavesNoEditAndRepeatsNoCommit(Trip trip, Step step, boolean stagedVisible) {
    prepare(trip);
    sim.stagedVisible(stagedVisible);
    sim.loseReplyAfter(step);

    if (step != Step.COMMIT && step != Step.POOL_COMMIT) {
      goFails(Kind.UNAVAILABLE);
      assertNothingOpen();
    }
    go();

    assertThat(sim.log()).filteredOn(line -> line.matches(".*(reprogram|done).*")).hasSize(2);
    assertDoneOnce();
  }

  @ParameterizedTest
  @CsvSource({"STAGE, CANCEL", "POOL_STAGE, POOL_CANCEL"})
  void aLostReplyToACancelIsCheckedByTheRepeat(Step stage, Step cancel) {
    prepare(Trip.DETACH_AND_RETURN);
    sim.loseReplyAfter(stage);
    sim.loseReplyAfter(cancel);

    assertThat(goFails(Kind.UNAVAILABLE)).hasMessageContaining("cancel");
    assertThat(journal.note).endsWith("open");
    go();

    assertDoneOnce();
  }

  /** Reads too: the network dies at request 1, then at request 2, until none is left. */
  @ParameterizedTest
  @CsvSource({"ATTACH, true", "DETACH, false"})
  void survivesAnOutageFromAnyRequestOn(Trip trip, boolean stagedVisible) {
    prepare(trip);
    go();
    int requests = relay.calls.size();
    for (int i = 1; i <= requests; i++) {
      prepare(trip);
      sim.stagedVisible(stagedVisible);
      var left = new AtomicInteger(i);
      relay.rule =
          call -> {
            if (left.decrementAndGet() > 0) call.pass();
          };

      goFails(Kind.UNAVAILABLE);
      relay.heal();
      go();

      assertDoneOnce();
    }
  }

  @ParameterizedTest
  @CsvSource({"ATTACH, false", "ATTACH, true", "DETACH, false", "DETACH, true"})
  void aCommitThatOutlivesItsSenderKeepsTheJournalSet(Trip trip, boolean stagedVisible) {
    prepare(trip);
    sim.stagedVisible(stagedVisible);
    sim.commit(Commit.ACCEPTED_THEN_SUCCESS);
    var commit = sim.slowCommit();
    relay.on(
        COMMIT,
        call -> {
          call.deliver();
          cutOff();
        });
    goFails(Kind.UNAVAILABLE);
    revive();

    goFails(Kind.BUSY);
    fails(Kind.BUSY, this::settle);
    assertThat(journal.note).isNotNull();
    commit.release();
    settle();

    assertDoneOnce();
  }

  @Test
  void aCommitThatEndsDuringRecoveryDoesNotHideTheEditOpenedToCheck() throws Exception {
    sim.commit(Commit.ACCEPTED_THEN_SUCCESS);
    var commit = sim.slowCommit();
    crashAt(sim.hold(Step.COMMIT, When.AFTER));
    relay.on(
        OPEN,
        call -> {
          commit.release();
          call.pass();
        });

    crashAt(sim.hold(Step.OPEN, When.AFTER));
    assertThat(sim.editOpen()).isTrue();
    go();

    assertDoneOnce();
  }

  @Test
  void settleWithAClearJournalSendsNothing() {
    settle();

    assertThat(relay.calls).isEmpty();
  }

  @Test
  void anEditOfAMachineThatIsGoneIsForgotten() {
    journal.note = "attach: edit of machine 99 open";

    settle();

    assertNothingOpen();
    assertThat(sim.log()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"", "task 7", "attach: edit of pool 1 open", "attach: edit of machine 1 ajar"})
  void anUnknownNoteCancelsNothing(String note) {
    journal.note = note;

    assertThat(goFails(Kind.UNAVAILABLE)).hasMessageContaining("unknown note");

    assertThat(relay.calls).isEmpty();
  }

  @Test
  void aGatewaysErrorDoesNotProveThatNoEditOpened() {
    relay.on(
        OPEN,
        call -> {
          call.deliver();
          call.reply(504, "Gateway Timeout");
        });

    goFails(Kind.UNAVAILABLE);

    assertThat(sim.log()).containsExactly(OPEN + " a: ok", CANCEL + " a: ok");
    assertNothingOpen();
  }

  @Test
  void anEditThatOpensLateIsClosedByTheRepeat() throws Exception {
    relay.on(OPEN, _ -> {});
    goFails(Kind.UNAVAILABLE);
    relay.calls.stream().filter(call -> call.name.equals(OPEN)).findAny().orElseThrow().deliver();
    relay.heal();
    assertThat(sim.editOpen()).isTrue();

    go();

    assertDoneOnce();
  }

  @Test
  void aRefusedCancelOfOurOwnEditIsTriedAgain() {
    sim.loseReplyAfter(Step.STAGE);
    relay.on(CANCEL, call -> call.reply(500, "try later"));

    goFails(Kind.BUSY);
    relay.heal();
    go();

    assertDoneOnce();
  }

  @Test
  void aRefusedCancelDoesNotMakeAStagedGpuLookAttached() throws Exception {
    sim.stagedVisible(true);
    crashAt(sim.hold(Step.STAGE, When.AFTER));
    relay.on(CANCEL, call -> call.reply(500, "try later"));

    goFails(Kind.BUSY);
    goFails(Kind.BUSY);
    relay.heal();
    go();

    assertDoneOnce();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aCommitThatVanishesWithNoEffectIsNoAttach(boolean stagedVisible) {
    sim.stagedVisible(stagedVisible);
    sim.commit(Commit.ACCEPTED_THEN_FAILURE);
    relay.on("GET command/1", call -> call.reply(404, ""));

    assertThat(goFails(Kind.UNAVAILABLE)).hasMessageContaining("vanished");

    assertNothingOpen();
  }

  /** Odd points lie before a write, and even ones after it. */
  private void dieAt(int point) {
    var left = new AtomicInteger(point);
    journal.hook =
        (_, store) -> {
          int remaining = left.addAndGet(-2);
          if (remaining >= 0) store.run();
          if (remaining > 0) return;
          cutOff();
          throw new IllegalStateException("the process is dead");
        };
    relay.rule =
        call -> {
          int remaining = call.name.startsWith("GET") ? 1 : left.addAndGet(-2);
          if (remaining > 0) call.pass();
          else cutOff();
          if (remaining == 0) call.deliver();
        };
  }
}
