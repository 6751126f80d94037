package io.migslot.placement.fabric.liqid;

import static io.migslot.placement.fabric.liqid.Director.FAILURES;

import io.migslot.core.Text;
import io.migslot.placement.fabric.Fabric.Journal;
import io.migslot.placement.fabric.FabricException.Kind;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Which open edit may be ours: the journal, unless this process knows better. A failed journal
 * write can leave it set with no edit of ours open, and acting on that could cancel someone else's.
 */
final class EditClaim {
  private final String deviceId;
  private final Journal journal;
  private final Map<String, Optional<Note>> unwritten;
  private @Nullable Note note;

  /** The map outlives the call, and holds the truth for devices whose last journal write failed. */
  EditClaim(String deviceId, Journal journal, Map<String, Optional<Note>> unwritten) {
    this.deviceId = deviceId;
    this.journal = journal;
    this.unwritten = unwritten;
  }

  /** What an earlier call left. */
  Optional<Note> load() {
    var known = unwritten.get(deviceId);
    if (known != null) write(known.orElse(null));
    else note = stored();
    return current();
  }

  Optional<Note> current() {
    return Optional.ofNullable(note);
  }

  void write(@Nullable Note next) {
    note = next;
    try {
      journal.edit(next == null ? null : next.text());
      unwritten.remove(deviceId);
    } catch (RuntimeException e) {
      // No edit is opened without its note.
      unwritten.put(deviceId, current().filter(each -> each.phase() != Note.Phase.OPENING));
      throw FAILURES.of(Kind.UNAVAILABLE, "cannot write the journal of GPU " + deviceId, e);
    }
  }

  private @Nullable Note stored() {
    String text;
    try {
      text = journal.edit();
    } catch (RuntimeException e) {
      throw FAILURES.of(Kind.UNAVAILABLE, "cannot read the journal of GPU " + deviceId, e);
    }
    if (text == null) return null;
    return Note.parse(text)
        .orElseThrow(
            () ->
                FAILURES.unavailable(
                    "GPU %s has the unknown note %s; make sure that no edit is open, then remove it"
                        .formatted(deviceId, Text.quoted(text))));
  }
}
