package io.migslot.executor.plugin;

import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.RequestConfigBuilder;
import io.migslot.core.control.Watched;
import java.util.List;
import java.util.Optional;

/** This node's pods, from a watch and from the API server itself. */
public final class WatchedPods implements NodePods, AutoCloseable {
  private final KubernetesClient client;
  private final Watched<Pod> pods;

  public WatchedPods(KubernetesClient client, String node) {
    // The kubelet admits no pod while we ask, and the caller retries within its own deadline.
    var impatient =
        new RequestConfigBuilder(client.getConfiguration().getRequestConfig())
            .withRequestTimeout(2000)
            .withRequestRetryBackoffLimit(0)
            .build();
    this.client = client.newClient(impatient).adapt(KubernetesClient.class);
    pods = new Watched<>(client.pods().inAnyNamespace().withField("spec.nodeName", node), _ -> {});
  }

  public void start() {
    pods.start();
  }

  public List<Pod> all() {
    return pods.list();
  }

  @Override
  public Optional<Pod> cached(String namespace, String name) {
    return pods.get(namespace, name);
  }

  @Override
  public Optional<Pod> current(String namespace, String name) {
    return Optional.ofNullable(client.pods().inNamespace(namespace).withName(name).get());
  }

  @Override
  public void close() {
    pods.close();
  }
}
