package io.migslot.placement.fabric.redfish;

import static io.migslot.placement.fabric.redfish.Peer.FAILURES;

import io.migslot.placement.fabric.FabricException;
import io.migslot.placement.fabric.http.Deadline;
import io.migslot.placement.fabric.http.Outcome;
import io.migslot.placement.fabric.redfish.Progress.Failed;
import io.migslot.placement.fabric.redfish.Progress.Running;
import java.time.Duration;
import java.util.Optional;

/**
 * Waits until one action can have no further effect. Redfish cannot ask after a request, so one
 * with no known end counts as over when the block shows its result, or when a whole commit timeout
 * has passed and neither the block nor the task list shows work in progress.
 */
final class Aftermath {
  private static final int MOST_FAILED_POLLS = 3;

  private final Service service;
  private final Duration timeout;
  private final Note note;
  private final Optional<Pair> pair;
  private Progress progress;
  private Deadline deadline;
  private Deadline quiet;
  private boolean extended;

  /**
   * @param pair empty if the service no longer has the block or the system
   */
  Aftermath(Service service, Duration timeout, Note note, Optional<Pair> pair, Progress progress) {
    this.service = service;
    this.timeout = timeout;
    this.note = note;
    this.pair = pair;
    this.progress = progress;
    this.deadline = new Deadline(timeout);
    this.quiet = deadline;
  }

  /** Empty if the block shows the result. Throws if the action may still be running. */
  Optional<Progress> await() {
    int failedPolls = 0;
    do {
      if (progress instanceof Running(var pause)) new Deadline(deadline.left(pause)).await();
      try {
        pollTask();
        if (!(progress instanceof Running)) {
          var now = reread();
          if (showsResult(now)) return Optional.empty();
          if (progress instanceof Failed && !composing(now)) return Optional.of(progress);
        }
        failedPolls = 0;
      } catch (FabricException e) {
        // Giving up at once would start the wait anew, and on a poor network it would never end.
        if (++failedPolls == MOST_FAILED_POLLS) throw e;
      }
    } while (deadline.backOff());
    return timeIsUp();
  }

  private Optional<Progress> timeIsUp() {
    // The tasks first: one that ends between the two readings then shows in the block.
    if (!(progress instanceof Running) && !quiet.left(timeout).isPositive() && !taskListed()) {
      var now = reread();
      if (showsResult(now)) return Optional.empty();
      if (!composing(now)) return Optional.of(progress);
    }
    throw FAILURES.unavailable(
        "an action on the block is still running after %s.commit-timeout; it is watched further"
            .formatted(RedfishSettings.PREFIX));
  }

  private void pollTask() {
    var task = note.task();
    if (task == null || progress instanceof Failed) return;
    var outcome = service.send("GET", task, null);
    if (!(outcome instanceof Outcome.Answered answer)) {
      throw service.peer().failed("GET", task, outcome);
    }
    boolean ran = progress instanceof Running;
    progress = Progress.of(answer, service.peer());
    if (!ran || progress instanceof Running) return;
    // The block gets a whole timeout from the task's last sign of life. The call grows only once.
    quiet = new Deadline(timeout);
    if (!extended) deadline = quiet;
    extended = true;
  }

  /** Finds a queued task whose 202 was lost. Its target tells the system, but not the block. */
  private boolean taskListed() {
    var reader = service.reader();
    var root = reader.get(Service.ROOT);
    if (pair.isEmpty() || !root.has("/Tasks")) return false;
    var targets = pair.get().machine().targets().values();
    var tasks = reader.get(root.link("/Tasks"));
    return tasks.has("/Tasks")
        && reader
            .members(
                tasks.link("/Tasks"),
                task ->
                    Progress.unfinished(task.text("/TaskState").orElse(""))
                        && task.text("/Payload/TargetUri")
                            .flatMap(service.peer()::link)
                            .filter(targets::contains)
                            .isPresent())
            .contains(true);
  }

  private Optional<Pair> reread() {
    return pair.flatMap(earlier -> earlier.reread(service.reader()));
  }

  private boolean showsResult(Optional<Pair> now) {
    var action = note.action();
    return action != null && now.isPresent() && now.get().showsResultOf(action);
  }

  private static boolean composing(Optional<Pair> now) {
    return now.isPresent() && now.get().block().composing();
  }
}
