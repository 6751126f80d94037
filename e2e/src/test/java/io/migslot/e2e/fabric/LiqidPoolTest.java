package io.migslot.e2e.fabric;

import static org.assertj.core.api.Assertions.assertThat;

import io.migslot.placement.fabric.Fabric.Change;
import io.migslot.placement.fabric.FabricException.Kind;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a detach does, and what goes back to the system pool. */
class LiqidPoolTest extends LiqidRig {
  @Test
  void aDetachLeavesTheGroupsOwnGpuInTheGroup() {
    restart("system-pool=true");
    prepare(Trip.DETACH);

    go();

    assertThat(sim.log())
        .containsExactly(OPEN + " a: ok", "DELETE relate/gpu gpu0 a: ok", COMMIT + " a: ok");
    assertDoneOnce();
  }

  @Test
  void anUnhealthyGpuCanBeDetached() {
    prepare(Trip.DETACH);
    relay.rule = call -> call.rewrite(body -> body.replace("active | online", "offline"));
    assertThat(fabric.inventory().getFirst().reachableBy()).isEmpty();

    go();

    assertDoneOnce();
  }

  @ParameterizedTest
  @CsvSource({"14a00, b", "14a00, nobody", "ffff, a", "14b00, far"})
  void aGpuThatIsNotOnTheMachineOrInItsPoolIsLeftAlone(String device, String machine) {
    prepare(Trip.DETACH_AND_RETURN);
    sim.addSpare(CARD);

    fabric.detach(new Change(device, machine, "system"), journal);

    assertThat(sim.log()).isEmpty();
  }

  @Test
  void aGpuMovedJustBeforeOurEditIsLeftAlone() {
    prepare(Trip.DETACH_AND_RETURN);
    relay.on(
        OPEN,
        call -> {
          sim.attachAsAdministrator(gpu, "b");
          call.pass();
        });

    go();

    assertThat(fabric.inventory().getFirst().machine()).isEqualTo("b");
    assertNothingOpen();
  }

  @Test
  void aGpuAttachedDuringOurPoolEditIsNotPulledFromItsMachine() {
    prepare(Trip.DETACH_AND_RETURN);
    relay.on(
        "DELETE predevice/gpu",
        call ->
            call.rewrite(
                body -> {
                  sim.attachAsAdministrator(gpu, "b");
                  return body;
                }));

    assertThat(goFails(Kind.UNAVAILABLE)).hasMessageContaining("someone attached it");
    go();

    assertThat(unplugged).containsExactly("a GPU-1");
    assertNothingOpen();
  }

  @ParameterizedTest
  @CsvSource({"false, system", "true,"})
  void borrowsOnlyIfAllowedAndAskedTo(boolean allowed, String pool) {
    prepare(Trip.BORROW_AND_ATTACH);
    restart("system-pool=" + allowed);

    fails(Kind.REFUSED, () -> fabric.attach(new Change(gpu, "a", pool), journal));

    assertThat(sim.log()).isEmpty();
  }

  @Test
  void givesBackEvenAfterBorrowingIsTurnedOff() {
    prepare(Trip.DETACH_AND_RETURN);
    restart("system-pool=false");

    go();

    assertDoneOnce();
  }

  @Test
  void aRefusedAttachGivesBackWhatItBorrowed() {
    prepare(Trip.BORROW_AND_ATTACH);
    relay.on(STAGE, call -> call.reply(500, ""));

    goFails(Kind.REFUSED);

    assertThat(sim.log()).contains("POST predevice/gpu gpu0: ok");
    assertThat(sim.inSystemPool(gpu)).isTrue();
    assertNothingOpen();
  }

  @Test
  void aDetachGivesBackAGpuThatWasBorrowedButNeverAttached() {
    prepare(Trip.BORROW_AND_ATTACH);
    relay.on(OPEN, call -> call.reply(409, ""));
    goFails(Kind.BUSY);
    assertThat(sim.inSystemPool(gpu)).isFalse();

    fabric.detach(change(), journal);

    assertThat(sim.inSystemPool(gpu)).isTrue();
  }

  /** The caller would put the GPU back into service on a host that no longer has it. */
  @ParameterizedTest
  @ValueSource(strings = {"POST pool/edit", "DELETE predevice/gpu", "POST pool/done"})
  void onceTheGpuIsOffItsMachineNoFailureIsBusyOrRefused(String refused) {
    prepare(Trip.DETACH_AND_RETURN);
    relay.on(refused, call -> call.reply(409, ""));

    assertThat(goFails(Kind.UNAVAILABLE)).hasMessageContaining("to the system pool");
    goFails(Kind.UNAVAILABLE);
    assertNothingOpen();
    relay.heal();
    go();

    assertDoneOnce();
  }
}
