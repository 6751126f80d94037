package io.migslot.core.control;

import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.migslot.core.Text;
import io.migslot.core.crd.Slot;
import java.util.Optional;

/** One pod, and not a later one of the same name. */
public record PodRef(String namespace, String name, String uid) {
  public static PodRef of(Pod pod) {
    return new PodRef(pod.getMetadata().getNamespace(), pod.getMetadata().getName(), Pods.uid(pod));
  }

  public static PodRef of(Slot.Holder holder) {
    return new PodRef(holder.namespace(), holder.name(), holder.uid());
  }

  /** The pod as the API server has it now. */
  public Optional<Pod> fetch(KubernetesClient client) {
    return Optional.ofNullable(client.pods().inNamespace(namespace).withName(name).get())
        .filter(pod -> Pods.uid(pod).equals(uid));
  }

  @Override
  public String toString() {
    return Text.line(namespace + "/" + name, 320);
  }
}
