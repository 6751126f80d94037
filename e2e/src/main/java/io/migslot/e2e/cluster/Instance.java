package io.migslot.e2e.cluster;

import java.net.URI;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/**
 * A component's process.
 *
 * @param url where it does its work
 * @param management where it serves health, and metrics if it is one of migslot's
 * @param kubeconfig absent if it has no credentials
 */
record Instance(
    Component component,
    @Nullable String node,
    Daemon daemon,
    URI url,
    URI management,
    @Nullable Path kubeconfig,
    Callable<Boolean> ready) {

  String name() {
    return component.label() + (node == null ? "" : " on " + node);
  }

  void awaitReady() {
    daemon.waitUntil("become ready", ready);
  }
}
