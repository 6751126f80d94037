package io.migslot.e2e.fabric;

import static org.assertj.core.api.Assertions.assertThat;

import io.migslot.e2e.fabric.SimLiqid.Commit;
import io.migslot.e2e.fabric.SimLiqid.Errors;
import io.migslot.e2e.fabric.SimLiqid.Serials;
import io.migslot.placement.fabric.Fabric;
import io.migslot.placement.fabric.Fabric.Device;
import io.migslot.placement.fabric.FabricException.Kind;
import java.util.ArrayList;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.NullSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The inventory, and what an attach sends and refuses. */
class LiqidAttachTest extends LiqidRig {
  private static final String GPUS = "GET status/gpu?filter=false";

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void listsAttachedFreeAndUngroupedGpus(boolean groupListsFreeOnly) {
    sim.groupListsFreeOnly(groupListsFreeOnly);
    sim.addSpare(new Card("h100", "2331", "GPU-2", "1320002"));
    sim.addToSystemPool(new Card("old", "06d1", "GPU-3", "1320003"));

    go();

    assertThat(fabric.inventory())
        .containsExactly(
            new Device("14a00", "20f1", "1320001", "a", null, Set.of("a", "b")),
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

    go();

    assertThat(sim.log())
        .containsExactly(OPEN + " a: ok", STAGE + " gpu0 a: ok", COMMIT + " a: ok");
    assertDoneOnce();
  }

  @Test
  void theJournalFollowsTheEdit() {
    var notes = new ArrayList<String>();
    journal.hook =
        (note, store) -> {
          notes.add(note + ", after " + sim.log().size() + " writes");
          store.run();
        };

    go();

    assertThat(notes)
        .containsExactly(
            "attach: edit of machine 1 opening, after 0 writes",
            "attach: edit of machine 1 open, after 1 writes",
            "attach: edit of machine 1 committing, after 2 writes",
            "attach: edit of machine 1 committed, after 3 writes",
            "null, after 3 writes");
  }

  @ParameterizedTest
  @EnumSource
  void aGpuTakenJustBeforeOurEditIsRefused(Errors errors) {
    sim.errors(errors);
    relay.on(
        OPEN,
        call -> {
          sim.attachAsAdministrator(gpu, "b");
          call.pass();
        });

    assertThat(goFails(Kind.REFUSED)).hasMessageContaining("stage");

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
    assertThat(goFails(Kind.REFUSED)).hasMessageContaining(why);
  }

  @Test
  void sendsUnknownFieldsBackUnchanged() {
    var extra = "\"future\":[0.1234567890123456789012,123456789012345678901234]";
    relay.rule =
        call -> call.rewrite(body -> body.replace("\"fabr_id\":7", extra + ",\"fabr_id\":7"));

    go();

    var stage =
        relay.calls.stream().filter(call -> call.name.equals(STAGE)).findAny().orElseThrow();
    assertThat(stage.body)
        .containsSubsequence("deviceStatus", extra, "\"group\"", extra, "\"machine\"", extra);
  }

  @Test
  void waitsOutADirectorThatIsDown() {
    restart("url=" + sim.url());
    sim.down(true);
    fails(Kind.UNAVAILABLE, fabric::inventory);
    goFails(Kind.UNAVAILABLE);
    assertNothingOpen();

    sim.down(false);
    go();

    assertDoneOnce();
  }

  @ParameterizedTest
  @NullSource
  @ValueSource(strings = {"attach: edit of machine 1 open", "borrow: edit of pool 1 open"})
  void touchesNothingWhileAnotherFabricIsSelected(String note) {
    restart("fabric-id=8");
    journal.note = note;

    assertThat(goFails(Kind.UNAVAILABLE)).hasMessageContaining("fabric 7 selected, not 8");
    assertThat(sim.log()).isEmpty();
  }
}
