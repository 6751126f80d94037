package io.migslot.executor;

import io.migslot.executor.delivery.Strategy;
import io.migslot.executor.driver.DriverFinder;
import io.migslot.executor.driver.Root;
import java.nio.file.Files;
import java.nio.file.Path;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * Where the host's files are, and how its containers get devices. Every path is as the executor
 * sees it.
 *
 * @param driverRoot empty to look for the driver at each use
 */
@ConfigurationProperties("migslot")
record HostSettings(
    @DefaultValue("/") String hostRoot,
    @DefaultValue("") String driverRoot,
    @DefaultValue("auto") Strategy delivery,
    @DefaultValue("/var/run/cdi") String cdiDir) {
  HostSettings {
    if (hostRoot.isBlank() || !Files.isDirectory(Path.of(hostRoot))) {
      throw new IllegalArgumentException(
          "'" + hostRoot + "' is no directory; set migslot.host-root to where the host's / is");
    }
    if (!Path.of(cdiDir).isAbsolute()) {
      throw new IllegalArgumentException(
          "migslot.cdi-dir must be an absolute path, such as /var/run/cdi");
    }
  }

  DriverFinder finder() {
    return new DriverFinder(
        new Root(Path.of(hostRoot)), driverRoot.isBlank() ? null : Path.of(driverRoot));
  }
}
