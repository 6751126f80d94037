package io.migslot.core.control;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;

/** Recognises the API server's answer to a write that someone else got in before. */
public final class Conflicts {
  private Conflicts() {}

  public static boolean lost(RuntimeException failure) {
    return failure instanceof KubernetesClientException refusal && refusal.getCode() == 409;
  }

  /** Creates an object unless one of its name exists. */
  public static void createIfAbsent(KubernetesClient client, HasMetadata object) {
    try {
      client.resource(object).create();
    } catch (KubernetesClientException e) {
      if (!lost(e)) throw e;
    }
  }
}
