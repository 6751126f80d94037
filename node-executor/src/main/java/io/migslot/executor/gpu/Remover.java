package io.migslot.executor.gpu;

import io.migslot.core.Text;
import io.migslot.core.crd.Bus.Presence;
import io.migslot.core.crd.Gpu;
import io.migslot.core.crd.GpuStatus;
import io.migslot.executor.driver.DriverException;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes one draining GPU off its host, and brings it back if the drain is called off. */
final class Remover {
  private static final Logger LOG = LoggerFactory.getLogger(Remover.class);

  /** Between tries, while paused monitors are on their way out. */
  static final Duration WHILE_MONITORS_END = Duration.ofSeconds(2);

  private final LocalNode node;
  private final StatusWriter writer;
  private Instant nextTry = Instant.MIN;

  Remover(LocalNode node, StatusWriter writer) {
    this.node = node;
    this.writer = writer;
  }

  /**
   * Answers a drain.
   *
   * @param state after the GPU's free instances have been destroyed, as far as they could be
   * @param visible whether the driver shows the GPU; if not, the state is the last known
   */
  Converger.Result remove(Converger.Result state, boolean visible) {
    var gpu = state.gpu();
    var told = gpu.reported().map(GpuStatus::bus).orElse(state.seen().bus());
    var seen = state.seen();
    // One try for each request: every try holds up the node's other driver work for a moment.
    boolean again =
        node.custody().state().monitorsPaused() && !node.clock().instant().isBefore(nextTry);
    if (gpu.answered() && told.refusal() != null && !again)
      return new Converger.Result(gpu, seen.on(told));
    var obstacle = obstacle(gpu, seen, visible);
    if (obstacle != null) {
      // A removal that was begun must still be undone.
      var bus = told.presence().takenOut() ? seen.bus().with(Presence.REMOVING) : seen.bus();
      return new Converger.Result(gpu, seen.on(bus.refusing(obstacle)));
    }
    var removing = seen.bus().with(Presence.REMOVING);
    if (visible || !told.presence().takenOut()) {
      // A compare-and-swap, so the drain has not been called off meanwhile.
      gpu = writer.write(gpu, seen.on(removing), Answers.given(gpu), null);
      LOG.info("{}: drain, and remove from {}", gpu.uuid(), removing.address());
    }
    try {
      node.driver().remove(gpu.uuid(), removing.address());
      return new Converger.Result(gpu, seen.removed());
    } catch (DriverException e) {
      nextTry = node.clock().instant().plus(WHILE_MONITORS_END);
      LOG.warn("{}: {}", gpu.uuid(), e.getMessage());
      return new Converger.Result(gpu, seen.on(removing.refusing(Text.line(e.getMessage(), 400))));
    }
  }

  /** Does nothing unless a removal was begun. */
  void restore(Gpu gpu) {
    var bus = gpu.reported().map(GpuStatus::bus).filter(each -> each.presence().takenOut());
    if (bus.isEmpty()) return;
    node.driver().restore(gpu.uuid(), bus.get().address());
    LOG.info("{}: back in service", gpu.uuid());
  }

  private static @Nullable String obstacle(Gpu gpu, Observation seen, boolean visible) {
    if (gpu.getSpec().slots().stream().anyMatch(slot -> slot.holder() != null))
      return "a pod holds a slot on the GPU";
    if (seen.uses().byDevice().containsKey(gpu.uuid()))
      return "the kubelet has given the GPU to a pod";
    if (!visible) return null;
    if (!seen.foreign().isEmpty())
      return "the GPU has an instance or a process that is not migslot's";
    return seen.ours().isEmpty()
        ? null
        : "a free instance could not be destroyed; see the Gpu's fault";
  }
}
