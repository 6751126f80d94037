package io.migslot.executor.nvml;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.migslot.executor.delivery.Delivery;
import io.migslot.executor.delivery.Strategy;
import io.migslot.executor.driver.DriverFinder;
import io.migslot.executor.driver.Root;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

class CdiSpecTest extends OnSimulatedNode {
  private static final String CONTAINER = "/run/nvidia/driver";

  @TempDir Path host;
  private Path folder;
  private String mig;

  @BeforeEach
  void aHostWithTwoGpus() throws IOException {
    folder = host.resolve("var/run/cdi");
    create("/usr/bin/nvidia-cdi-hook");
    create("/etc/containerd/config.toml");
    install("", "580.1");
    // So that the GPU's minor, 1, is not its index.
    sim.plug(A100, OTHER, "");
    plugWithMig(A100, GPU);
    mig = sim.cut(GPU, "3g.20gb", 4);
  }

  @Test
  void anInstanceHasThreeNodesAndAWholeGpuOne() {
    var delivery = delivery(Strategy.AUTO);

    assertThat(delivery.prepare(GPU, List.of(mig))).isEmpty();
    assertThat(delivery.prepare(OTHER, List.of())).isEmpty();

    int gi =
        3
            + 135
            + 9
                * Integer.parseInt(
                    Objects.requireNonNull(read(gpu -> gpu.ids()).get(mig)).split("/", 2)[0]);
    assertThat(spec(GPU).at("/devices").findValuesAsString("name")).containsExactly(mig);
    assertThat(nodes(spec(GPU).at("/devices/0")))
        .containsExactly(
            "/dev/nvidia1 c 195:1",
            "/dev/nvidia-caps/nvidia-cap%d c 401:%<d".formatted(gi),
            "/dev/nvidia-caps/nvidia-cap%d c 401:%<d".formatted(gi + 1));
    assertThat(spec(OTHER).at("/devices").findValuesAsString("name")).containsExactly(OTHER);
    assertThat(nodes(spec(OTHER).at("/devices/0"))).containsExactly("/dev/nvidia0 c 195:0");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", CONTAINER})
  void theSharedPartHasTheHostsPaths(String root) throws IOException {
    install(root, "590.2");
    create(root + "/usr/lib64/libunrelated.so.1");
    create(root + "/usr/lib/firmware/nvidia/590.2/gsp_ga10x.bin");
    create(root + "/run/nvidia-persistenced/socket");
    Files.createSymbolicLink(host.resolve("." + root + "/lib"), Path.of("/usr/lib"));
    Files.createSymbolicLink(host.resolve("." + root + "/lib64"), Path.of("/usr/lib64"));

    assertThat(delivery(Strategy.CDI).prepare(GPU, List.of())).isEmpty();

    var mounts = spec(GPU).at("/containerEdits/mounts");
    var inside =
        List.of(
            "/usr/lib64/libcuda.so.590.2",
            "/usr/lib64/libnvidia-ml.so.590.2",
            "/usr/bin/nvidia-smi",
            "/usr/lib/firmware/nvidia/590.2/gsp_ga10x.bin",
            "/run/nvidia-persistenced/socket");
    assertThat(mounts.findValuesAsString("containerPath")).isEqualTo(inside);
    assertThat(mounts.findValuesAsString("hostPath"))
        .isEqualTo(inside.stream().map(root::concat).toList());
  }

  @Test
  void isRewrittenOnlyAfterARebootOrAChangeOfDriver() throws IOException {
    var delivery = delivery(Strategy.CDI);
    delivery.prepare(GPU, List.of(mig));
    var first = spec(GPU);
    Files.setLastModifiedTime(file(GPU), FileTime.fromMillis(0));
    delivery.prepare(GPU, List.of(mig));
    assertThat(Files.getLastModifiedTime(file(GPU)).toMillis()).isZero();

    Files.delete(file(GPU));
    Files.delete(folder);
    delivery.prepare(GPU, List.of(mig));
    assertThat(spec(GPU)).isEqualTo(first);

    sim.driverLoaded(false);
    assertThat(delivery.prepare(GPU, List.of(mig))).isPresent();
    assertThat(spec(GPU)).isEqualTo(first);
    install(CONTAINER, "590.2");
    sim.driverLoaded(true);
    assertThat(delivery.prepare(GPU, List.of(mig))).isEmpty();
    assertThat(nodes(spec(GPU))).contains("/dev/nvidia-uvm c 402:0");
    assertThat(spec(GPU).toString()).contains("libcuda.so.590.2").doesNotContain("580.1");
  }

  @Test
  void lastsAsLongAsItsDevicesAndLeavesOtherFilesAlone() throws IOException {
    var theirs = create("/var/run/cdi/k8s.device-plugin.nvidia.com-gpu.json");
    var delivery = delivery(Strategy.CDI);
    List.of(GPU, OTHER).forEach(gpu -> delivery.prepare(gpu, List.of()));

    var successor = delivery(Strategy.ENVVAR);
    sim.unreachable(OTHER, "GPU_IS_LOST");
    List.of(GPU, OTHER).forEach(gpu -> successor.prepare(gpu, List.of()));
    assertThat(files()).containsExactlyInAnyOrder(theirs, file(GPU), file(OTHER));

    sim.unplug(OTHER);
    sim.destroy(GPU, 4);
    successor.prepare(GPU, List.of());
    assertThat(files()).containsExactly(theirs);
  }

  @ParameterizedTest
  @CsvSource({
    "usr/lib64/libcuda.so.580.1, install the driver's compute libraries",
    "usr/bin/nvidia-cdi-hook, install the NVIDIA Container Toolkit"
  })
  void aMissingPartRefusesTheDeviceUntilItIsBack(String part, String fix) throws IOException {
    Files.delete(host.resolve(part));
    var delivery = delivery(Strategy.CDI);

    assertThat(delivery.prepare(GPU, List.of(mig)).orElseThrow()).contains(fix);
    assertThatThrownBy(() -> delivery.deliver(List.of(mig), false)).hasMessageContaining(fix);
    assertThat(files()).isEmpty();

    create("/" + part);
    assertThat(delivery.prepare(GPU, List.of(mig))).isEmpty();
    assertThat(delivery.deliver(List.of(mig), false).cdiDevices())
        .containsExactly("migslot.io/gpu=" + mig);
  }

  @Test
  void aFolderThatTheRuntimeDoesNotReadOrWeCannotWriteIsAnObstacle() throws IOException {
    folder = host.resolve("elsewhere");
    assertThat(delivery(Strategy.CDI).prepare(GPU, List.of(mig)).orElseThrow())
        .contains("/var/run/cdi", "migslot.cdi-dir");

    folder = create("/a-file");
    assertThat(delivery(Strategy.CDI).prepare(GPU, List.of(mig)).orElseThrow())
        .contains("a-file", "writable");
  }

  private Delivery delivery(Strategy strategy) {
    var finder = new DriverFinder(new Root(host), null);
    var proc = sim.sysfs().resolveSibling("proc");
    var site = new Delivery.Site(finder, proc, folder, () -> "containerd://2.1.4");
    // Each look is a minute later, so that the host is surveyed again.
    var minutes = new AtomicLong();
    InstantSource clock = () -> Instant.ofEpochSecond(60 * minutes.incrementAndGet());
    return new Delivery(strategy, driver, site, clock);
  }

  private void install(String root, String version) throws IOException {
    create(root + "/usr/bin/nvidia-smi");
    create(root + "/usr/lib64/libcuda.so." + version);
    var nvml = create(root + "/usr/lib64/libnvidia-ml.so." + version);
    var soname = nvml.resolveSibling("libnvidia-ml.so.1");
    Files.deleteIfExists(soname);
    Files.createSymbolicLink(soname, Path.of("/usr/lib64/libnvidia-ml.so." + version));
  }

  private Path create(String name) throws IOException {
    var file = Path.of(host + name);
    Files.createDirectories(file.getParent());
    return Files.writeString(file, "");
  }

  private List<Path> files() throws IOException {
    try (var files = Files.list(folder)) {
      return files.toList();
    }
  }

  private Path file(String gpu) {
    return folder.resolve("migslot.io-gpu_" + gpu + ".json");
  }

  private JsonNode spec(String gpu) {
    return JsonMapper.shared().readTree(file(gpu));
  }

  private static List<String> nodes(JsonNode holder) {
    return holder
        .at("/containerEdits/deviceNodes")
        .valueStream()
        .map(
            node ->
                "%s %s %s:%s"
                    .formatted(
                        node.path("path").asString(),
                        node.path("type").asString(),
                        node.path("major"),
                        node.path("minor")))
        .toList();
  }
}
