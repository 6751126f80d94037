package io.migslot.placement.fabric.liqid;

import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;

/** A journal's note, such as {@code attach: edit of machine 3 open}. */
record Note(Move move, int subject, Phase phase) {
  private static final Pattern FORM = Pattern.compile("(\\w+): edit of \\w+ (-?\\d+) (\\w+)");

  enum Phase {
    /** The Director may have opened our edit, or refused to. Nothing is staged. */
    OPENING,
    /** It did open. It may have been staged, committed or cancelled since. */
    OPEN,
    /** A commit may have gone out, and the staged move did not show. So if it shows, it is over. */
    COMMITTING,
    /** The edit is closed, and the inventory has yet to show the move. */
    COMMITTED
  }

  static Optional<Note> parse(String text) {
    var form = FORM.matcher(text);
    if (!form.matches()) return Optional.empty();
    try {
      var note =
          new Note(
              Move.valueOf(form.group(1).toUpperCase(Locale.ROOT)),
              Integer.parseInt(form.group(2)),
              Phase.valueOf(form.group(3).toUpperCase(Locale.ROOT)));
      return Optional.of(note).filter(_ -> note.text().equals(text));
    } catch (IllegalArgumentException _) {
      return Optional.empty();
    }
  }

  Note in(Phase next) {
    return new Note(move, subject, next);
  }

  boolean shownIn(Inventory inventory, String deviceId) {
    return inventory.gpu(deviceId).filter(gpu -> move.shownBy(gpu, subject)).isPresent();
  }

  String text() {
    return "%s: edit of %s %s %s"
        .formatted(move, move.ofMachine() ? "machine" : "pool", subject, phase)
        .toLowerCase(Locale.ROOT);
  }
}
