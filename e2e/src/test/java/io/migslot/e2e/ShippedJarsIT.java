package io.migslot.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ShippedJarsIT {
  @ParameterizedTest
  @ValueSource(strings = {"webhook", "placement", "node-executor"})
  void holdsNoSimulatorAndNoOtherService(String service) throws IOException {
    try (var jar = new ZipFile("../" + service + "/target/migslot-" + service + "-exec.jar")) {
      var entries = jar.stream().map(ZipEntry::getName).toList();

      assertThat(entries).noneMatch(name -> name.contains("e2e") || name.contains("libnvidia"));
      assertThat(entries)
          .filteredOn(name -> name.startsWith("BOOT-INF/lib/migslot-"))
          .isNotEmpty()
          .allMatch(name -> name.contains("-core") || name.contains("-certs"));
    }
  }
}
