package io.migslot.executor.driver;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DriverFinderTest {
  private static final String NVML = "usr/lib64/libnvidia-ml.so.1";

  @TempDir Path host;

  @ParameterizedTest
  @ValueSource(strings = {"usr/lib64", "usr/lib/x86_64-linux-gnu", "lib/aarch64-linux-gnu"})
  void findsTheLibraryWhereDistributionsPutIt(String folder) throws IOException {
    var library = write(folder + "/libnvidia-ml.so.1", "");

    assertThat(found().library()).isEqualTo(library);
  }

  @Test
  void prefersTheOperatorsWordThenItsContainerThenTheHost() throws IOException {
    assertThatThrownBy(this::found).hasMessageContainingAll("" + host, "migslot.host-root");
    write(NVML, "");
    Files.createDirectories(host.resolve("run/nvidia/driver"));
    assertThat(found().root().path()).isEqualTo(host);

    write("run/nvidia/driver/" + NVML, "");
    assertThat(found().root().path()).isEqualTo(host.resolve("run/nvidia/driver"));

    var elsewhere = write("opt/gpu/" + NVML, "");
    write(
        "run/nvidia/validations/driver-ready",
        "IS_HOST_DRIVER=false\nNVIDIA_DRIVER_ROOT=/opt/gpu\nNVIDIA_DEV_ROOT=/\n");
    assertThat(found().library()).isEqualTo(elsewhere);

    Files.delete(elsewhere);
    assertThat(found().root().path()).isEqualTo(host.resolve("run/nvidia/driver"));
  }

  @Test
  void aFixedRootIsTheOnlyOneSearched() throws IOException {
    write(NVML, "");
    var finder = new DriverFinder(new Root(host), host.resolve("empty"));

    assertThatThrownBy(() -> finder.find().library())
        .hasMessageContainingAll(host + "/empty", "migslot.driver-root");
  }

  @ParameterizedTest
  @ValueSource(strings = {"/etc/alternatives/ml", "../../../../../../../../etc/alternatives/ml"})
  void linksResolveInsideTheDriversRoot(String target) throws IOException {
    var library = write("var/driver/opt/real/libnvidia-ml.so.580.1", "");
    link("run/nvidia/driver", "/var/driver");
    link("var/driver/" + NVML, target);
    link("var/driver/etc/alternatives/ml", "/lib/libnvidia-ml.so.580.1");
    link("var/driver/lib", "./opt/real");

    assertThat(found().library()).isEqualTo(library);
  }

  @Test
  void aLoopOfLinksIsNamed() throws IOException {
    link(NVML, "/" + NVML);

    assertThatThrownBy(this::found).hasMessageContainingAll(NVML, "loop of links");
  }

  private DriverFiles found() {
    return new DriverFinder(new Root(host), null).find();
  }

  private Path write(String name, String text) throws IOException {
    Files.createDirectories(host.resolve(name).getParent());
    return Files.writeString(host.resolve(name), text);
  }

  private void link(String name, String target) throws IOException {
    Files.createDirectories(host.resolve(name).getParent());
    Files.createSymbolicLink(host.resolve(name), Path.of(target));
  }
}
