package io.migslot.placement.fabric.liqid;

import static io.migslot.placement.fabric.liqid.Director.FAILURES;

import io.migslot.placement.fabric.Fabric.Device;
import io.migslot.placement.fabric.FabricException;
import io.migslot.placement.fabric.FabricException.Kind;
import io.migslot.placement.fabric.http.Deadline;
import io.migslot.placement.fabric.liqid.Inventory.Gpu;
import io.migslot.placement.fabric.liqid.Inventory.Machine;
import io.migslot.placement.fabric.liqid.Note.Phase;
import java.util.Map;
import tools.jackson.databind.JsonNode;

/**
 * Moves one GPU in one edit: open, stage, commit.
 *
 * <p>A Director's edits have no owner and no expiry, and its reads may show what is only staged. So
 * the claim is taken just before an edit is opened, and only the claimed machine or pool is ever
 * cancelled. An edit found open is never committed, since others may have staged in it.
 *
 * <p>One case cannot be told apart: if we die or lose a reply before the inventory can prove our
 * edit closed, an administrator's edit of the very same machine or pool is taken for ours.
 *
 * @param beforeStaging how to report the GPU for as long as reads may show it staged
 */
record Editor(
    Director director, String deviceId, EditClaim claim, Map<String, Device> beforeStaging) {

  /** Returns once the inventory shows the move. {@code BUSY} with no claim has changed nothing. */
  void make(Move move, Gpu gpu, Machine machine, JsonNode group) {
    var note = new Note(move, move.ofMachine() ? machine.id() : machine.groupId(), Phase.OPENING);
    var subject = subject(note);
    open(note, subject);
    try {
      claim.write(note.in(Phase.OPEN));
      beforeStaging.put(deviceId, gpu.device());
      accepted(note, "stage", director.stage(move, Bodies.relator(move, gpu, group, subject)));
      commit(note);
    } catch (FabricException failure) {
      close(claim.current().orElseThrow(), subject);
      // A commit whose result was lost may have gone through.
      if (shown(note)) return;
      throw failure;
    }
    claim.write(note.in(Phase.COMMITTED));
    if (!awaitShown(note)) {
      var timeout = director.settings().commitTimeout();
      throw failure(
          Kind.UNAVAILABLE, note, "committed, but not in the inventory within " + timeout);
    }
    release();
  }

  /** Returns once nothing that an earlier call began is open or under way. */
  void settle() {
    var note = claim.load().orElse(null);
    if (note == null) {
      beforeStaging.remove(deviceId);
    } else if (note.phase() == Phase.COMMITTED) {
      // If it never shows, someone has undone it.
      awaitShown(note);
      release();
    } else {
      Bodies.subject(director, note).ifPresentOrElse(found -> close(note, found), this::release);
    }
  }

  private void open(Note note, JsonNode subject) {
    // Nothing slow may come between the claim and the request: someone else's edit may be open.
    director.pace();
    claim.write(note);
    switch (director.open(note.move(), subject)) {
      case Reply.Accepted _ -> {}
      case Reply.Refused refusal -> {
        release();
        throw busy(note, refusal);
      }
      case Reply.Undelivered reply -> {
        release();
        throw failed(note, "open an edit", reply);
      }
      case Reply.Unknown reply -> {
        // If there is nothing to cancel, the request may still be on its way: keep the claim.
        if (director.cancel(note.move(), subject) instanceof Reply.Accepted) release();
        throw failed(note, "open an edit", reply);
      }
    }
  }

  /** Returns only if the commit has closed the edit. */
  private void commit(Note note) {
    var staged = Survey.read(director);
    // A pool edit does not keep machine edits out.
    if (!note.move().ofMachine() && staged.gpu(deviceId).map(Gpu::machineId).isPresent()) {
      throw failure(Kind.UNAVAILABLE, note, "someone attached it during our pool edit");
    }
    // Staging may have changed the machine.
    var subject = subject(note);
    director.pace();
    if (!note.shownIn(staged, deviceId)) claim.write(note.in(Phase.COMMITTING));
    var reply = director.commit(note.move(), subject);
    // A failed commit may leave both a part of its work and the edit.
    if (reply instanceof Reply.Refused) claim.write(note.in(Phase.OPEN));
    // The vendor's client takes a vanished command for a success. A lost one would look the same,
    // with the edit still open and the move perhaps showing as staged.
    if (accepted(note, "commit", reply).status() == Commands.VANISHED) {
      throw failed(note, "commit", reply);
    }
  }

  /** Returns once no edit of ours is open, and the claim is released. */
  private void close(Note note, JsonNode subject) {
    if (note.phase() != Phase.COMMITTING || !shown(note)) {
      var cancel = director.cancel(note.move(), subject);
      if (cancel instanceof Reply.Refused) proveClosed(note, subject);
      else if (!(cancel instanceof Reply.Accepted)) throw failed(note, "cancel the edit", cancel);
    }
    release();
  }

  /** Most likely none was open, but refusals all look alike. Being able to open one proves it. */
  private void proveClosed(Note note, JsonNode subject) {
    boolean committing = note.phase() == Phase.COMMITTING;
    director.pace();
    // The move would show with this new edit open.
    if (committing) claim.write(note.in(Phase.OPEN));
    var probe = director.open(note.move(), subject);
    if (probe instanceof Reply.Refused) {
      // An edit that our cancel does not match is another's, and is why ours never opened.
      if (note.phase() == Phase.OPENING) return;
      // Ours did open, and its commit may still be running.
      if (committing) claim.write(note);
      throw busy(note, probe);
    }
    if (!(probe instanceof Reply.Accepted)) throw failed(note, "check for an open edit", probe);
    var cancel = director.cancel(note.move(), subject);
    if (!(cancel instanceof Reply.Accepted)) throw failed(note, "cancel the edit", cancel);
  }

  private boolean awaitShown(Note note) {
    var deadline = new Deadline(director.settings().commitTimeout());
    while (!shown(note)) {
      // After an interrupt the next reading throws, so the claim is kept.
      if (!deadline.backOff() && !Thread.currentThread().isInterrupted()) return false;
    }
    return true;
  }

  private boolean shown(Note note) {
    return note.shownIn(Survey.read(director), deviceId);
  }

  private JsonNode subject(Note note) {
    return Bodies.subject(director, note)
        .orElseThrow(() -> failure(Kind.UNAVAILABLE, note, "the machine or its group is gone"));
  }

  private void release() {
    beforeStaging.remove(deviceId);
    claim.write(null);
  }

  private Reply.Accepted accepted(Note note, String step, Reply reply) {
    return switch (reply) {
      case Reply.Accepted accepted -> accepted;
      case Reply.Refused _ -> throw failure(Kind.REFUSED, note, step + ": " + reply.why());
      case Reply.Undelivered _, Reply.Unknown _ -> throw failed(note, step, reply);
    };
  }

  private FabricException busy(Note note, Reply refusal) {
    return failure(
        Kind.BUSY,
        note,
        "the Director would not open an edit; if one is open and nobody is using it, cancel it"
            + " there (%s)".formatted(refusal.why()));
  }

  private FabricException failed(Note note, String step, Reply reply) {
    return failure(Kind.UNAVAILABLE, note, step + ": " + reply.why());
  }

  private FabricException failure(Kind kind, Note note, String why) {
    var action =
        switch (note.move()) {
          case ATTACH -> "attach GPU " + deviceId;
          case DETACH -> "detach GPU " + deviceId;
          case BORROW -> "borrow GPU " + deviceId + " from the system pool";
          case RETURN -> "return GPU " + deviceId + " to the system pool";
        };
    return FAILURES.of(kind, action + ": " + why);
  }
}
