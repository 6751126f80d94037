package io.migslot.placement.fabric.redfish;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * What the journal says may be in flight: {@code AddResourceBlock /redfish/v1/TaskService/Tasks/7}.
 *
 * @param action null if the note is not one of ours, and then no result can end the wait
 * @param task the Task or its monitor, once the service has named one
 */
record Note(@Nullable Action action, @Nullable Link task) {
  static Note parse(String text, Peer peer) {
    var words = text.split(" ", 2);
    return new Note(
        Arrays.stream(Action.values()).filter(a -> a.label.equals(words[0])).findAny().orElse(null),
        words.length == 2 ? peer.link(words[1]).orElse(null) : null);
  }

  /** A link that is long or holds a credential is left out. That costs only time after a crash. */
  static String text(Action action, Link task, Peer peer) {
    return peer.quote(task.path()).equals(task.path())
        ? action.label + " " + task.path()
        : action.label;
  }
}
