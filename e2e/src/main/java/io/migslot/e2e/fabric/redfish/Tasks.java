package io.migslot.e2e.fabric.redfish;

import io.migslot.e2e.fabric.redfish.SimRedfish.Completion;
import io.migslot.e2e.fabric.redfish.SimRedfish.Flaw;
import io.migslot.e2e.fabric.redfish.SimRedfish.TaskEnd;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Actions that were answered with 202. Time passes with requests of any kind, so a task ends even
 * if nobody knows its monitor, and no test depends on a clock.
 */
final class Tasks {
  private static final int REQUESTS_TO_FINISH = 2;
  private static final String FAILURE = "Base.1.19.InternalError";
  private static final String WHY = "the link did not train";

  private final class Task {
    final int number = ++started;
    final TaskEnd end = switches.taskEnd;
    final boolean described = switches.completion == Completion.TASK;
    final String target;
    final Block block;
    final Runnable effect;
    int requestsLeft = REQUESTS_TO_FINISH;

    Task(String target, Block block, Runnable effect) {
      this.target = target;
      this.block = block;
      this.effect = effect;
    }

    String path() {
      return Resources.TASKS + "/" + number;
    }

    String monitor() {
      return Resources.ROOT + "/TaskService/TaskMonitors/" + number;
    }

    boolean running() {
      return requestsLeft > 0;
    }

    boolean fails() {
      return end == TaskEnd.EXCEPTION || end == TaskEnd.EXCEPTION_AND_FAILED_BLOCK;
    }

    boolean gone() {
      return !running() && (end == TaskEnd.GONE_404 || end == TaskEnd.GONE_410);
    }

    void finish() {
      requestsLeft = 0;
      block.composing = false;
      block.version++;
      if (end == TaskEnd.EXCEPTION_AND_FAILED_BLOCK) block.flaws.add(Flaw.FAILED);
      if (!fails()) effect.run();
    }
  }

  private final Switches switches;
  private final List<Task> tasks = new ArrayList<>();
  private int started;

  Tasks(Switches switches) {
    this.switches = switches;
  }

  Reply start(String target, Block block, Runnable effect) {
    var task = new Task(target, block, effect);
    tasks.add(task);
    if (!switches.composingHidden) {
      block.composing = true;
      block.version++;
    }
    return accepted(task);
  }

  void tick() {
    if (switches.tasksPaused) return;
    for (var task : tasks) if (task.running() && --task.requestsLeft == 0) task.finish();
  }

  void finishAll() {
    tasks.stream().filter(Task::running).forEach(Task::finish);
  }

  List<String> paths() {
    return tasks.stream().filter(task -> !task.gone()).map(Task::path).toList();
  }

  Optional<Reply> get(String path) {
    return tasks.stream()
        .filter(task -> task.path().equals(path) || task.monitor().equals(path))
        .findFirst()
        .map(task -> reply(task, task.monitor().equals(path)));
  }

  void clear() {
    tasks.clear();
  }

  private Reply reply(Task task, boolean monitor) {
    if (task.gone()) {
      return task.end == TaskEnd.GONE_404 ? Reply.NOT_FOUND : Reply.of(410, Map.of());
    }
    if (!monitor) return Reply.of(200, describe(task));
    if (task.running()) return accepted(task);
    return task.fails() ? Reply.error(500, FAILURE, WHY) : Reply.NO_CONTENT;
  }

  private Reply accepted(Task task) {
    return Reply.of(202, task.described ? describe(task) : Map.of())
        .with("Location", task.monitor())
        .with("Retry-After", String.valueOf(switches.retryAfter));
  }

  private static Map<String, Object> describe(Task task) {
    boolean failed = !task.running() && task.fails();
    var json = Resources.resource(task.path(), "Task.v1_7_4");
    json.put("TaskState", task.running() ? "Running" : failed ? "Exception" : "Completed");
    json.put("TaskStatus", failed ? "Critical" : "OK");
    json.put("TaskMonitor", task.monitor());
    json.put("Payload", Map.of("HttpOperation", "POST", "TargetUri", task.target));
    json.put("Messages", failed ? List.of(Reply.message(FAILURE, WHY)) : List.of());
    return json;
  }
}
