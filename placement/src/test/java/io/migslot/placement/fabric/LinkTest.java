package io.migslot.placement.fabric;

import static org.assertj.core.api.Assertions.assertThat;

import io.migslot.core.crd.AttachmentSpec;
import io.migslot.core.crd.AttachmentStatus;
import io.migslot.core.crd.Gpu;
import io.migslot.core.crd.GpuAttachment;
import io.migslot.core.crd.GpuStatus;
import io.migslot.core.geometry.Catalogue;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The fabric knows no UUID, so which GPU a device became has to be worked out. */
class LinkTest {
  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          # case                      | fabric's serial | new GPUs, as PCI id/serial | link
          not there yet               | 7               |                            |
          by serial, among several    | 7               | 20f1/6 20f1/7              | gpu-1
          the only new one            |                 | 20f1/6                     | gpu-0
          serials written differently | 007             | 20f1/7                     | gpu-0
          two that could be it        |                 | 20f1/6 20f1/7              |
          one of another model        |                 | 20b7/6                     |
          """)
  void linksOnlyWhenSure(String name, String serial, String arrivals, String link) {
    var gpus = new ArrayList<>(List.of(gpu("gpu-old", "20f1/1")));
    for (var each : arrivals == null ? List.<String>of() : List.of(arrivals.split(" "))) {
      gpus.add(gpu("gpu-" + (gpus.size() - 1), each));
    }
    var attachment =
        GpuAttachment.of(new AttachmentSpec("d", "n", "m", "NVIDIA-A100-PCIE-40GB", serial))
            .withStatus(AttachmentStatus.attaching(List.of("gpu-old"), Instant.EPOCH));

    assertThat(Attacher.arrived(attachment, gpus, FabricModels.BUILT_IN).map(Gpu::name))
        .isEqualTo(Optional.ofNullable(link));
  }

  private static Gpu gpu(String name, String description) {
    var parts = description.split("/", -1);
    var model = Catalogue.byPciDeviceId(parts[0]).orElseThrow();
    return Gpu.of(name, "n")
        .withStatus(
            new GpuStatus(
                1, model, parts[1], GpuStatus.MigMode.DISABLED, List.of(), List.of(), null, null));
  }
}
