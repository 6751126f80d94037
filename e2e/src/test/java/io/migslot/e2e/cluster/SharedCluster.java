package io.migslot.e2e.cluster;

import java.nio.file.Path;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;

/**
 * Hands one {@link Cluster} to every test, constructor and lifecycle method in this JVM that asks
 * for it, and closes it after the last. It starts with the default fleet, and a start that failed
 * is not tried again. Logs are under {@code e2e/target/cluster}.
 */
public final class SharedCluster implements ParameterResolver {
  @Override
  public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
    return parameter.getParameter().getType() == Cluster.class;
  }

  @Override
  public Cluster resolveParameter(ParameterContext parameter, ExtensionContext context) {
    return context
        .getRoot()
        .getStore(ExtensionContext.Namespace.GLOBAL)
        .getOrComputeIfAbsent(
            Cluster.class,
            _ -> Cluster.start(Fleet.DEFAULT, Path.of(System.getProperty("migslot.logs"))),
            Cluster.class);
  }
}
