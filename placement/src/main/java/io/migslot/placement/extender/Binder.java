package io.migslot.placement.extender;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.migslot.core.Text;
import io.migslot.core.control.PodRef;
import io.migslot.placement.fabric.Attachments;
import io.migslot.placement.ledger.Ledger;
import io.migslot.placement.report.Reporter;
import io.migslot.placement.state.ClusterState;
import io.migslot.placement.state.Placer;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Answers the scheduler's bind calls. Each runs on its own thread for as long as it takes. */
public final class Binder {
  private static final Logger LOG = LoggerFactory.getLogger(Binder.class);
  private static final Duration TICK = Duration.ofSeconds(1);

  /** What every attempt works with. */
  public record Parts(
      KubernetesClient client,
      ClusterState cluster,
      Placer placer,
      Ledger ledger,
      Attachments attachments,
      Reporter reporter,
      InstantSource clock) {}

  private final Parts parts;

  private final Duration timeout;

  /** The newest attempt for each pod. One that the scheduler gave up on must not fight it. */
  private final Map<PodRef, BindAttempt> attempts = new ConcurrentHashMap<>();

  public Binder(Parts parts, Duration timeout) {
    this.parts = parts;

    this.timeout = timeout;
  }

  public boolean binding(PodRef pod) {
    return attempts.containsKey(pod);
  }

  /** Returns why the pod was not bound. Slots that it may still use stay booked for a while. */
  Optional<String> bind(PodRef pod, String node) throws InterruptedException {
    var attempt = new BindAttempt(parts, pod, node);
    attempts.put(pod, attempt);
    try {
      var failure = run(pod, attempt);
      if (failure.isPresent() && attempt.equals(attempts.get(pod))) parts.placer().forget(pod);
      return failure;
    } finally {
      attempts.remove(pod, attempt);
    }
  }

  private Optional<String> run(PodRef pod, BindAttempt attempt) throws InterruptedException {
    var deadline = parts.clock().instant().plus(timeout);
    var changes = parts.cluster().changes();
    try {
      while (attempt.equals(attempts.get(pod))) {
        long mark = changes.mark();
        switch (attempt.advance()) {
          case BindAttempt.Progress.Bound _ -> {
            return Optional.empty();
          }
          case BindAttempt.Progress.Failed(var why) -> {
            return Optional.of(why);
          }
          case BindAttempt.Progress.Awaiting(var what) -> {
            if (parts.clock().instant().isAfter(deadline)) {
              return Optional.of(
                  "migslot: waited %d s for %s".formatted(timeout.toSeconds(), what));
            }
            changes.await(mark, TICK);
          }
        }
      }
      return Optional.of("migslot: a later attempt to bind this pod took over");
    } catch (KubernetesClientException e) {
      // A write that timed out may have been applied, so nothing is released here.
      var why = Text.line(e.getMessage(), 400);
      LOG.warn("bind {}: {}", pod, why);
      parts.reporter().failed();
      return Optional.of("migslot: " + why);
    }
  }
}
