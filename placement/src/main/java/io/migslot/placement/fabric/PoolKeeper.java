package io.migslot.placement.fabric;

import static java.util.Objects.requireNonNullElse;

import io.migslot.core.crd.AttachmentReason;
import io.migslot.core.crd.AttachmentStatus.Phase;
import io.migslot.core.crd.GpuAttachment;
import io.migslot.placement.state.WaitingPod;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Decides which of the GPUs that we attached stay, and which go back to the pool. */
final class PoolKeeper {
  private static final Duration TICK = Duration.ofSeconds(1);

  private final FabricParts parts;
  private final Supplier<List<WaitingPod>> waiting;
  private final Spares spares;

  PoolKeeper(FabricParts parts, Supplier<List<WaitingPod>> waiting) {
    this.parts = parts;
    this.waiting = waiting;
    spares = new Spares(parts);
  }

  Duration pass() {
    var stock = parts.stock().view();
    var rehearsal = parts.placer().rehearsal();
    var planned = rehearsal.planned();
    var all = parts.cluster().attachments().list();
    var empty = new ArrayList<GpuAttachment>();
    var sound = new ArrayList<GpuAttachment>();
    var bound = new ArrayList<GpuAttachment>();
    for (var attachment :
        all.stream().filter(each -> each.phase().serving()).sorted(longestIdleFirst()).toList()) {
      switch (Tenure.of(attachment, parts.cluster(), stock, planned)) {
        case Tenure.InUse _ ->
            parts.attachments().write(attachment, attachment.progress().in(Phase.ATTACHED, now()));
        case Tenure.Stays(var reason, var why) -> {
          if (!resting(attachment)) enter(attachment, Phase.IDLE, reason, why);
          // It serves as a spare like any other, and more of its kind would empty the pool.
          if (reason == AttachmentReason.LINK_UNKNOWN) bound.add(attachment);
        }
        case Tenure.Gone _ -> {
          if (!resting(attachment))
            enter(
                attachment,
                Phase.DRAINING,
                AttachmentReason.DETACHED_BY_HAND,
                "it has left the node already");
        }
        case Tenure.Returnable(boolean serves) -> {
          empty.add(attachment);
          if (serves) sound.add(attachment);
        }
      }
    }
    if (stock.problem() != null || (empty.isEmpty() && stock.policy().spareGpus() == 0))
      return TICK;
    var leaving =
        all.stream()
            .filter(each -> each.phase().leaving())
            .map(GpuAttachment::name)
            .collect(Collectors.toSet());
    var movable = sound.stream().filter(this::mayLeave).toList();
    var moving = Moves.choose(rehearsal, waiting.get(), leaving, movable);
    var wanted = rehearsal.planned();
    sound.removeIf(
        each -> moving.contains(each.name()) || each.gpu().filter(wanted::contains).isPresent());
    var kept = spares.keep(Stream.concat(bound.stream(), sound.stream()).toList(), rehearsal);
    for (var attachment : empty) {
      if (resting(attachment)) continue;
      var idle = attachment.progress().in(Phase.IDLE, now());
      if (moving.contains(attachment.name())) {
        enter(
            attachment,
            Phase.DRAINING,
            AttachmentReason.MOVING,
            "a waiting pod needs it on another node, or needs its place");
      } else if (kept.contains(attachment.name())) {
        enter(
            attachment,
            Phase.IDLE,
            AttachmentReason.SPARE,
            "migslot.fabric.spare-gpus keeps it attached");
      } else if (idle.lasted(stock.policy().coolDown(), now())
          && mayLeave(attachment)
          && attachment.gpu().filter(wanted::contains).isEmpty()) {
        enter(
            attachment,
            Phase.DRAINING,
            AttachmentReason.COOLED_DOWN,
            "it has been empty for " + stock.policy().coolDown().toSeconds() + " s");
      } else {
        parts.attachments().write(attachment, idle);
      }
    }
    return TICK;
  }

  /** Not while a GPU arrives on its node: see {@link Attacher#begin}. */
  private boolean mayLeave(GpuAttachment attachment) {
    return !resting(attachment)
        && parts.cluster().attachmentsOf(attachment.node()).stream()
            .noneMatch(each -> each.phase().started());
  }

  /** After a failed return the GPU serves undisturbed for a while, and shows what went wrong. */
  private boolean resting(GpuAttachment attachment) {
    var status = attachment.progress();
    return status.gives(AttachmentReason.RETURN_FAILED)
        && !status.lasted(parts.timing().drainTimeout(), now());
  }

  private Comparator<GpuAttachment> longestIdleFirst() {
    var now = now();
    return Comparator.comparing(
            (GpuAttachment each) ->
                requireNonNullElse(each.progress().in(Phase.IDLE, now).since(), now))
        .thenComparing(GpuAttachment::name);
  }

  private void enter(GpuAttachment attachment, Phase phase, AttachmentReason reason, String why) {
    parts
        .attachments()
        .write(attachment, attachment.progress().in(phase, now()).because(reason, why));
  }

  private Instant now() {
    return parts.clock().instant();
  }
}
