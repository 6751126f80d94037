package io.migslot.executor.plugin;

import io.fabric8.kubernetes.api.model.Pod;
import java.util.Optional;

/** The API server's view of this node's pods, which the kubelet names without a UID. */
public interface NodePods {
  /** Quick, but may lag behind the kubelet. */
  Optional<Pod> cached(String namespace, String name);

  Optional<Pod> current(String namespace, String name);
}
