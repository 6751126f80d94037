package io.migslot.executor.gpu;

import static java.util.Objects.requireNonNull;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.migslot.core.Reason;
import io.migslot.core.Text;
import io.migslot.core.control.PodRef;
import io.migslot.core.control.Pods;
import io.migslot.core.crd.Bus;
import io.migslot.core.crd.Gpu;
import io.migslot.core.crd.GpuStatus;
import io.migslot.core.crd.Slot;
import io.migslot.executor.driver.DriverException;
import io.migslot.executor.plugin.Offers;
import java.nio.file.Files;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Keeps one GPU, its offers to the kubelet and its status in step with its ledger entry. */
final class GpuReconciler {
  private static final Duration ASK_KUBELET_AGAIN = Duration.ofMillis(20);
  private static final Duration SOONEST_RECHECK = Duration.ofMillis(200);

  private final KubernetesClient client;
  private final LocalNode node;
  private final String name;
  private final StatusWriter writer;
  private final Setback setback;
  private final Converger converger;
  private final Remover remover;

  GpuReconciler(KubernetesClient client, LocalNode node, Gpu gpu) {
    this.client = client;
    this.node = node;
    name = gpu.name();
    writer = new StatusWriter(client);
    setback = new Setback(node.clock());
    converger = new Converger(node, gpu.uuid(), setback, writer::announce);
    remover = new Remover(node, writer);
  }

  /** What the ledger alone says is on offer, for the kubelet's first list after a restart. */
  static List<Offers.Offer> offersIn(Gpu gpu) {
    return gpu.reported()
        .map(status -> offers(gpu, Observation.lastKnown(status), Answers.given(gpu).released()))
        .orElse(List.of());
  }

  Duration pass() throws InterruptedException {
    // Not from the watch: stale data must never justify a driver write.
    var gpu = client.resources(Gpu.class).withName(name).get();
    if (gpu == null || !gpu.getSpec().node().equals(node.name())) return node.rescan();
    boolean migOn =
        gpu.reported().filter(s -> s.migMode() == GpuStatus.MigMode.ENABLED).isPresent();
    boolean allocatedWhole = !migOn && node.kubelet().allocated(gpu.uuid());
    boolean draining = gpu.getSpec().draining();
    Converger.Result result;
    GpuStatus.Fault fault;
    boolean visible = true;
    try {
      if (!draining) remover.restore(gpu);
      result = converger.converge(gpu, allocatedWhole);
      fault = setback.current().orElse(null);
    } catch (DriverException e) {
      visible = false;
      result = new Converger.Result(gpu, unreadable(gpu, gpu.reported().orElseThrow(() -> e)));
      fault =
          draining
              ? null
              : new GpuStatus.Fault(Reason.UNHEALTHY.code(), Text.line(e.getMessage(), 400));
    }
    if (draining) result = remover.remove(result, visible, allocatedWhole);
    return answer(result.gpu(), result.seen(), fault);
  }

  /** A driver that is down says nothing about whether the GPU is still there. */
  private Observation unreadable(Gpu gpu, GpuStatus known) {
    var seen = Observation.lastKnown(known);
    if (known.bus().presence().takenOut()) return seen;
    try (var session = node.driver().open()) {
      return seen.on(
          known
              .bus()
              .with(
                  session.gpus().contains(gpu.uuid())
                      ? Bus.Presence.PRESENT
                      : Bus.Presence.MISSING));
    } catch (DriverException _) {
      return seen;
    }
  }

  private Duration answer(Gpu gpu, Observation seen, GpuStatus.@Nullable Fault fault)
      throws InterruptedException {
    var answers = Answers.given(gpu);
    var done = new HashSet<>(answers.released());
    var recheck = Collections.min(List.of(node.rescan(), setback.left().orElse(node.rescan())));
    for (var slot : gpu.getSpec().slots()) {
      var holder = slot.holder();
      if (holder == null || holder.releasingSince() == null || done.contains(slot.id())) continue;
      var instance = seen.ours().get(slot.id());
      if ((instance == null || !instance.busy())
          && hasLeft(holder)
          && kubeletHasFreed(device(seen, slot))) {
        done.add(slot.id());
      } else {
        // Most pods are gone in a second or two; a process that outlives its pod can take days.
        var waited = Duration.between(holder.releasingSince(), node.clock().instant());
        var delay = Collections.max(List.of(SOONEST_RECHECK, waited.dividedBy(10)));
        recheck = Collections.min(List.of(recheck, delay));
      }
    }
    var obstacle = offer(gpu, offers(gpu, seen, done));
    boolean confirmed = confirm(gpu, seen, done, answers);
    writer.write(gpu, seen, answers, fault != null || gpu.getSpec().draining() ? fault : obstacle);
    return confirmed ? recheck : SOONEST_RECHECK;
  }

  /**
   * A device that cannot be delivered is withheld, so that its pod is not bound, unless it may be
   * already.
   */
  private GpuStatus.@Nullable Fault offer(Gpu gpu, List<Offers.Offer> offers) {
    var obstacle =
        node.delivery().prepare(gpu.uuid(), offers.stream().map(Offers.Offer::device).toList());
    var ready =
        gpu.getSpec().slots().stream().flatMap(slot -> gpu.readyDevice(slot).stream()).toList();
    node.offers()
        .set(
            name,
            offers.stream()
                .filter(each -> obstacle.isEmpty() || ready.contains(each.device()))
                .toList());
    return obstacle.map(why -> new GpuStatus.Fault(Reason.UNHEALTHY.code(), why)).orElse(null);
  }

  /**
   * A force-deleted pod leaves the API server and the kubelet's list while it still runs. Its
   * directory goes only after its containers.
   */
  private boolean hasLeft(Slot.Holder holder) {
    var pod = PodRef.of(holder).fetch(client);
    if (pod.filter(Pods::terminal).isPresent()) return true;
    if (pod.flatMap(Pods::node).filter(node.name()::equals).isPresent()) return false;
    return Files.notExists(node.kubeletRoot().resolve("pods").resolve(holder.uid()));
  }

  /**
   * Asking is what makes the kubelet free the devices of finished pods. Otherwise its checkpoint
   * keeps them, and after a restart it would fail the next pod that is given one.
   */
  private boolean kubeletHasFreed(@Nullable String device) throws InterruptedException {
    return device == null || !node.kubelet().allocated(device);
  }

  /**
   * Adds the answers that the kubelet's own list bears out. A slot is released only once the
   * kubelet has dropped its device, so that no UUID is ever on offer under two names.
   *
   * @return whether no answer is outstanding
   */
  private boolean confirm(Gpu gpu, Observation seen, Set<String> done, Answers answers)
      throws InterruptedException {
    var outstanding = new HashMap<String, Predicate<Map<String, Set<String>>>>();
    for (var slot : gpu.getSpec().slots()) {
      var holder = slot.holder();
      if (holder == null) continue;
      var device = device(seen, slot);
      if (done.contains(slot.id())) {
        answers.ready().remove(slot.id());
        if (device == null) answers.released().add(slot.id());
        if (answers.released().contains(slot.id())) continue;
        outstanding.put(slot.id(), listed -> namesOf(device, listed).isEmpty());
      } else if (device != null && !gpu.readyDevice(slot).equals(Optional.of(device))) {
        answers.ready().remove(slot.id());
        var expected = List.of(holder.resource());
        outstanding.put(slot.id(), listed -> namesOf(device, listed).equals(expected));
      }
    }
    for (int attempt = 0; attempt < 10 && !outstanding.isEmpty(); attempt++) {
      if (attempt > 0) Thread.sleep(ASK_KUBELET_AGAIN);
      var listed = node.kubelet().allocatable();
      for (var id : List.copyOf(outstanding.keySet())) {
        if (!requireNonNull(outstanding.get(id)).test(listed)) continue;
        (done.contains(id) ? answers.released() : answers.ready()).add(id);
        outstanding.remove(id);
      }
    }
    return outstanding.isEmpty();
  }

  private static List<String> namesOf(@Nullable String device, Map<String, Set<String>> listed) {
    return listed.entrySet().stream()
        .filter(entry -> entry.getValue().contains(device))
        .map(Map.Entry::getKey)
        .toList();
  }

  private static List<Offers.Offer> offers(Gpu gpu, Observation seen, Set<String> done) {
    var offers = new ArrayList<Offers.Offer>();
    for (var slot : gpu.getSpec().slots()) {
      var holder = slot.holder();
      var device = device(seen, slot);
      if (holder != null && device != null && !done.contains(slot.id())) {
        offers.add(new Offers.Offer(device, holder.resource(), holder.uid()));
      }
    }
    return offers;
  }

  private static @Nullable String device(Observation seen, Slot slot) {
    var instance = seen.ours().get(slot.id());
    return instance == null ? null : instance.uuid();
  }
}
