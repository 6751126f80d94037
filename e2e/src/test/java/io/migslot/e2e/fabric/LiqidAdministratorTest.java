package io.migslot.e2e.fabric;

import static org.assertj.core.api.Assertions.assertThat;

import io.migslot.e2e.fabric.SimLiqid.Errors;
import io.migslot.e2e.fabric.SimLiqid.Step;
import io.migslot.e2e.fabric.SimLiqid.When;
import io.migslot.placement.fabric.FabricException.Kind;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Any client could close an administrator's edit. Ours must not. */
class LiqidAdministratorTest extends LiqidRig {
  @ParameterizedTest
  @CsvSource({
    "ATTACH, STATUS_WITH_ENVELOPE, false",
    "ATTACH, OK_WITH_CODE, false",
    "ATTACH, NOT_JSON, true",
    "DETACH, STATUS_WITH_ENVELOPE, true",
    "DETACH, OK_WITH_CODE, false",
    "DETACH, NOT_JSON, false",
    "BORROW_AND_ATTACH, OK_WITH_CODE, false"
  })
  void waitsForTheirMachineEdit(Trip trip, Errors errors, boolean everyWriteAccepted) {
    prepare(trip);
    sim.errors(errors);
    sim.everyWriteAccepted(everyWriteAccepted);
    sim.openAdministratorEdit("a");

    goFails(Kind.BUSY);
    assertThat(journal.note).isNull();
    restart();
    goFails(Kind.BUSY);

    assertThat(sim.log())
        .hasSize(2)
        .allMatch(line -> line.matches("POST \\w+/edit( a)?: refused.*"));
    assertUndisturbed();
  }

  @ParameterizedTest
  @CsvSource({"BORROW_AND_ATTACH, BUSY", "DETACH_AND_RETURN, UNAVAILABLE"})
  void waitsForTheirPoolEdit(Trip trip, Kind kind) {
    prepare(trip);
    sim.openAdministratorPoolEdit();

    goFails(kind);

    assertThat(journal.note).isNull();
    assertUndisturbed();
  }

  @ParameterizedTest
  @CsvSource({"true, false", "true, true", "false, false", "false, true"})
  void aFailedJournalWriteDoesNotClaimTheirEdit(boolean setting, boolean stored) {
    sim.openAdministratorEdit("a");
    journal.hook =
        (note, store) -> {
          boolean fails = (note != null) == setting;
          if (!fails || stored) store.run();
          if (fails) throw new IllegalStateException("the API server timed out");
        };

    assertThat(goFails(Kind.UNAVAILABLE)).hasMessageContaining("journal");
    assertThat(sim.log()).hasSize(setting ? 0 : 1);
    journal.hook = MemoryJournal.PLAIN;
    goFails(Kind.BUSY);

    assertUndisturbed();
  }

  @Test
  void anOpenThatWasNeverConsideredClaimsNothing() {
    sim.openAdministratorEdit("a");
    relay.on(OPEN, call -> call.reply(401, ""));

    goFails(Kind.UNAVAILABLE);
    revive();
    goFails(Kind.BUSY);

    assertUndisturbed();
  }

  @ParameterizedTest
  @EnumSource
  void aCrashDoesNotClaimTheirEditOfAnotherMachine(When when) throws Exception {
    sim.openAdministratorEdit("b");

    crashAt(sim.hold(Step.OPEN, when));
    goFails(Kind.BUSY);

    assertThat(journal.note).isNull();
    assertUndisturbed();
  }

  @ParameterizedTest
  @CsvSource({"OPEN, BEFORE", "OPEN, AFTER", "STAGE, AFTER", "COMMIT, BEFORE", "COMMIT, AFTER"})
  void aCrashInAMachineEditDoesNotClaimTheirPoolEdit(Step step, When when) throws Exception {
    prepare(Trip.DETACH);
    sim.openAdministratorPoolEdit();

    crashAt(sim.hold(step, when));
    go();

    assertUndisturbed();
  }

  @ParameterizedTest
  @CsvSource({
    "POOL_OPEN, BEFORE",
    "POOL_OPEN, AFTER",
    "POOL_STAGE, AFTER",
    "POOL_COMMIT, BEFORE",
    "POOL_COMMIT, AFTER"
  })
  void aCrashInAPoolEditDoesNotClaimTheirMachineEdit(Step step, When when) throws Exception {
    prepare(Trip.BORROW_AND_ATTACH);

    crashAt(sim.hold(step, when));
    sim.openAdministratorEdit("a");
    goFails(Kind.BUSY);

    assertThat(journal.note).isNull();
    assertUndisturbed();
  }

  @ParameterizedTest
  @EnumSource
  void aCrashDuringACommitDoesNotClaimTheirNextEditOfTheSameSubject(Trip trip) throws Exception {
    prepare(trip);
    boolean pool = trip.pool != null;

    crashAt(sim.hold(pool ? Step.POOL_COMMIT : Step.COMMIT, When.AFTER));
    if (pool) sim.openAdministratorPoolEdit();
    else sim.openAdministratorEdit("a");
    go();

    assertUndisturbed();
  }

  private void assertUndisturbed() {
    assertThat(sim.editOpen()).isTrue();
    sim.closeAdministratorEdit();
    go();
    assertDoneOnce();
  }
}
