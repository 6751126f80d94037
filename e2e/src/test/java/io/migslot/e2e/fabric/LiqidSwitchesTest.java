package io.migslot.e2e.fabric;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.migslot.e2e.fabric.SimLiqid.Commit;
import io.migslot.e2e.fabric.SimLiqid.Errors;
import io.migslot.e2e.fabric.SimLiqid.Serials;
import io.migslot.e2e.fabric.SimLiqid.Step;
import io.migslot.e2e.fabric.SimLiqid.When;
import io.migslot.placement.fabric.Fabric.Device;
import io.migslot.placement.fabric.FabricException.Kind;
import java.util.Set;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** The client on both sides of each thing that is unknown about a real Director. */
class LiqidSwitchesTest extends LiqidRig {
  @ParameterizedTest
  @CsvSource(
      textBlock =
          """
          # commit,              all 202, staged visible, free only, errors, serials
          IMMEDIATE,             false, false, false, STATUS_WITH_ENVELOPE, REAL
          IMMEDIATE,             false, true,  true,  OK_WITH_CODE,         NOT_APPLICABLE
          IMMEDIATE,             true,  false, true,  NOT_JSON,             NULL
          ACCEPTED_THEN_SUCCESS, false, false, true,  OK_WITH_CODE,         REAL
          ACCEPTED_THEN_SUCCESS, true,  true,  false, STATUS_WITH_ENVELOPE, NULL
          ACCEPTED_THEN_404,     false, false, false, OK_WITH_CODE,         NOT_APPLICABLE
          ACCEPTED_THEN_404,     false, true,  true,  NOT_JSON,             REAL
          ACCEPTED_THEN_404,     true,  true,  false, STATUS_WITH_ENVELOPE, REAL
          """)
  void takesAGpuFromTheSystemPoolToAMachineAndBack(
      Commit commit,
      boolean everyWriteAccepted,
      boolean stagedVisible,
      boolean groupListsFreeOnly,
      Errors errors,
      Serials serials) {
    prepare(Trip.BORROW_AND_ATTACH);
    sim.commit(commit);
    sim.everyWriteAccepted(everyWriteAccepted);
    sim.stagedVisible(stagedVisible);
    sim.groupListsFreeOnly(groupListsFreeOnly);
    sim.errors(errors);
    sim.serials(serials);
    var serial = serials == Serials.REAL ? CARD.serial() : null;

    go();
    assertDoneOnce();
    assertThat(fabric.inventory())
        .containsExactly(new Device(gpu, "20f1", serial, "a", null, Set.of("a", "b")));

    plugged.clear();
    trip = Trip.DETACH_AND_RETURN;
    go();
    assertDoneOnce();
    assertThat(fabric.inventory())
        .containsExactly(new Device(gpu, "20f1", serial, null, "system", Set.of("a", "b", "far")));
  }

  @ParameterizedTest
  @CsvSource({
    "ATTACH, false",
    "ATTACH, true",
    "DETACH, false",
    "DETACH, true",
    "BORROW_AND_ATTACH, false",
    "BORROW_AND_ATTACH, true"
  })
  void aFailedCommitIsARefusalThatChangesNothing(Trip trip, boolean stagedVisible) {
    prepare(trip);
    sim.stagedVisible(stagedVisible);
    sim.commit(Commit.ACCEPTED_THEN_FAILURE);
    var before = fabric.inventory();

    assertThat(goFails(Kind.REFUSED)).hasMessageContaining("FAILURE");

    assertNothingOpen();
    assertThat(fabric.inventory()).isEqualTo(before);
  }

  @ParameterizedTest
  @CsvSource({
    "ATTACH, IMMEDIATE",
    "DETACH, IMMEDIATE",
    "DETACH, ACCEPTED_THEN_SUCCESS",
    "BORROW_AND_ATTACH, ACCEPTED_THEN_404"
  })
  void waitsForASlowCommit(Trip trip, Commit commit) throws Exception {
    prepare(trip);
    sim.commit(commit);
    var slow = sim.slowCommit();
    var going = inBackground(this::go);
    slow.awaitCaller(AMPLE);
    // By the third poll a quick command has ended.
    if (commit != Commit.IMMEDIATE) await().atMost(AMPLE).until(() -> polls() > 3);

    assertThat(going).isNotDone();
    slow.release();
    going.get();

    assertThat(sim.log()).noneMatch(line -> line.contains("cancel"));
    assertDoneOnce();
  }

  @ParameterizedTest
  @EnumSource(names = {"ATTACH", "DETACH", "BORROW_AND_ATTACH"})
  void theInventoryHidesWhatIsOnlyStaged(Trip trip) throws Exception {
    prepare(trip);
    sim.stagedVisible(true);
    var before = fabric.inventory();
    var gate = sim.hold(trip.pool == null ? Step.COMMIT : Step.POOL_COMMIT, When.BEFORE);
    var going = inBackground(this::go);
    gate.awaitCaller(AMPLE);

    assertThat(fabric.inventory()).isEqualTo(before);
    gate.release();
    going.get();

    assertThat(fabric.inventory().getFirst().machine()).isEqualTo(trip.attaches ? "a" : null);
    assertDoneOnce();
  }

  private long polls() {
    return relay.calls.stream().filter(call -> call.name.startsWith("GET command/")).count();
  }
}
