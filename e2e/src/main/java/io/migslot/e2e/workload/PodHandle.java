package io.migslot.e2e.workload;

import static io.migslot.e2e.workload.Eventually.eventually;
import static java.util.Objects.requireNonNullElse;

import io.fabric8.kubernetes.api.model.ContainerStatus;
import io.fabric8.kubernetes.api.model.Event;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.PodResource;
import io.migslot.core.Names;
import io.migslot.e2e.cluster.ClusterException;
import io.migslot.e2e.cluster.Kubernetes;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A pod in the cluster, seen as its owner sees it. */
public final class PodHandle {
  private static final String PRINTED = "NVIDIA_VISIBLE_DEVICES=";

  private final Kubernetes cluster;
  private final Pod created;

  private PodHandle(Kubernetes cluster, Pod created) {
    this.cluster = cluster;
    this.created = created;
  }

  public static PodHandle create(Kubernetes cluster, Workload workload) {
    return new PodHandle(cluster, cluster.client().resource(workload.build()).create());
  }

  /** For a pod of the default namespace that something else created. */
  public static PodHandle of(Kubernetes cluster, String name) {
    return new PodHandle(
        cluster, cluster.client().pods().inNamespace("default").withName(name).require());
  }

  public String name() {
    return created.getMetadata().getName();
  }

  public String uid() {
    return created.getMetadata().getUid();
  }

  public PodResource resource() {
    return cluster
        .client()
        .pods()
        .inNamespace(created.getMetadata().getNamespace())
        .withName(name());
  }

  public Pod get() {
    return resource().require();
  }

  public @Nullable String node() {
    return get().getSpec().getNodeName();
  }

  public String phase() {
    return get().getStatus().getPhase();
  }

  public PodHandle awaitRunning() {
    return awaitPhase("Running");
  }

  public PodHandle awaitPhase(String wanted) {
    eventually(name() + " to be " + wanted)
        .until(
            () -> {
              var status = get().getStatus();
              if (status.getPhase().equals("Failed") && !wanted.equals("Failed")) {
                throw new ClusterException(name() + " failed: " + status.getMessage());
              }
              return status.getPhase().equals(wanted);
            });
    return this;
  }

  /** Returns the message of the Event that gives this reason. */
  public String awaitEvent(String reason) {
    return eventually(name() + " to have the Event " + reason)
        .until(
            () -> events().stream().filter(event -> event.getReason().equals(reason)).findFirst(),
            Optional::isPresent)
        .orElseThrow()
        .getMessage();
  }

  /** Placement's Events about the pod, oldest first. */
  public List<Event> events() {
    return cluster
        .client()
        .v1()
        .events()
        .inNamespace(created.getMetadata().getNamespace())
        .withFields(Map.of("involvedObject.uid", uid(), "source", "migslot-placement"))
        .list()
        .getItems()
        .stream()
        .sorted(
            Comparator.comparingLong(
                event -> Long.parseLong(event.getMetadata().getResourceVersion())))
        .toList();
  }

  /** What placement reported at binding. */
  public String reportedDevices() {
    return get().getMetadata().getAnnotations().getOrDefault(Names.DEVICES, "");
  }

  /** What the main container printed. */
  public String sees() {
    return sees("main");
  }

  public String sees(String container) {
    var log =
        eventually(name() + "/" + container + " to print its devices")
            .ignoreException(KubernetesClientException.class)
            .until(
                () -> requireNonNullElse(resource().inContainer(container).getLog(), ""),
                text -> text.startsWith(PRINTED) && text.contains("\n"));
    return log.substring(PRINTED.length(), log.indexOf('\n'));
  }

  /** Makes the main container exit by itself. */
  public void finish(boolean well) {
    // The container may be gone before exec can report, so only the phase tells.
    var _ =
        cluster.kubectl(
            "exec", name(), "--container=main", "--", "kill", well ? "-USR1" : "-USR2", "1");
    awaitPhase(well ? "Succeeded" : "Failed");
  }

  public int restarts() {
    return get().getStatus().getContainerStatuses().stream()
        .mapToInt(ContainerStatus::getRestartCount)
        .sum();
  }
}
