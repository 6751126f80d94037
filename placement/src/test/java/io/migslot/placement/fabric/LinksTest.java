package io.migslot.placement.fabric;

import static io.migslot.placement.fabric.Samples.connected;
import static io.migslot.placement.fabric.Samples.gpu;
import static io.migslot.placement.fabric.Samples.linked;
import static io.migslot.placement.fabric.Samples.showing;
import static org.assertj.core.api.Assertions.assertThat;

import io.migslot.core.crd.AttachmentReason;
import io.migslot.core.crd.AttachmentStatus;
import io.migslot.core.crd.AttachmentStatus.Evidence;
import io.migslot.core.crd.Bus;
import io.migslot.core.crd.GpuAttachment;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The fabric knows no UUID, so which GPU a device became has to be worked out. */
class LinksTest {
  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          # case                      | fabric's serial | new GPUs, as PCI id/serial | link
          not there yet               | 7               |                            |
          by serial, among several    | 7               | 20f1/6 20f1/7              | gpu-1 SERIAL
          the only new one            |                 | 20f1/6                     | gpu-0 ARRIVAL
          the driver has no serial    | 7               | 20f1/                      | gpu-0 ARRIVAL
          serials padded differently  | 007             | 20f1/7                     | gpu-0 SERIAL
          zeros are no serial         | 000             | 20f1/0                     | gpu-0 ARRIVAL
          serials that differ         | 7               | 20f1/6                     | gpu-0 GUESS
          two that could be it        |                 | 20f1/6 20f1/7              |
          one of another model        |                 | 20b7/6                     |
          """)
  void linksOnlyAsSurelyAsTheEvidenceAllows(
      String name, String serial, String arrivals, String link) {
    var found = links(arrivals).find(connected(serial));

    assertThat(found.map(each -> each.gpu() + " " + each.evidence()))
        .isEqualTo(Optional.ofNullable(link));
  }

  @Test
  void anArrivalIsAGuessWhileAnotherDeviceIsOverdue() {
    var other = connected(null);
    var overdue =
        other.withStatus(
            other
                .progress()
                .in(AttachmentStatus.Phase.FAILED, Instant.EPOCH)
                .because(AttachmentReason.NOT_SEEN_ON_NODE, ""));

    assertThat(links("20f1/6", overdue).find(connected(null)))
        .contains(new AttachmentStatus.Link("gpu-0", Evidence.GUESS));
  }

  @Test
  void aGpuIsLinkedToOneDeviceAtMost() {
    assertThat(links("20f1/7", linked("7", Evidence.SERIAL)).find(connected("7"))).isEmpty();
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          # case                        | evidence | new GPUs      | device | serial | machine | doubt
          by serial                     | SERIAL   | 20f1/7 20f1/8 | d      | 7      | m       |
          by arrival                    | ARRIVAL  | 20f1/         | d      | 7      | m       |
          another model came later      | ARRIVAL  | 20f1/ 20b7/   | d      | 7      | m       |
          one like it came later        | ARRIVAL  | 20f1/ 20f1/   | d      | 7      | m       | GPU-1 has appeared
          a guess                       | GUESS    | 20f1/6        | d      | 7      | m       | differs
          the id is gone                | SERIAL   | 20f1/7        | e      | 7      | m       | no longer lists
          the id is another card's now  | SERIAL   | 20f1/7        | d      | 8      | m       | another serial
          the device is elsewhere       | SERIAL   | 20f1/7        | d      | 7      | other   | elsewhere
          """)
  void doubtsALinkThatCouldDetachTheWrongGpu(
      String name,
      Evidence evidence,
      String arrivals,
      String device,
      String serial,
      String machine,
      String doubt) {
    var attachment = linked("7", evidence);

    var found = links(arrivals, attachment).doubt(attachment, showing(device, serial, machine));

    if (doubt == null) assertThat(found).isEmpty();
    else assertThat(found.orElseThrow()).contains(doubt);
  }

  @ParameterizedTest
  @CsvSource({
    "other, 20f1/7, MISSING, false, true",
    "other, 20f1/, MISSING, false, false",
    "other, 20f1/, MISSING, true, true",
    "other, 20f1/ 20f1/, MISSING, true, false",
    "other, 20f1/8, MISSING, true, false",
    "other, 20b7/, MISSING, true, false",
    "other, 20f1/7, PRESENT, true, false",
    "n, 20f1/7, MISSING, true, false"
  })
  void onlyTheOneMissingGpuThatCouldBeThisDeviceIsLeftBehind(
      String node, String descriptions, Bus.Presence presence, boolean overdue, boolean expected) {
    var entries =
        Stream.of(descriptions.split(" "))
            .map(each -> gpu("gpu-x", node, each, presence, List.of(), null))
            .toList();

    assertThat(links(null).leftBehind(connected("7"), entries, overdue).isPresent())
        .isEqualTo(expected);
  }

  @Test
  void anOldEntryIsNotLinkedBeforeItsGpuIsBack() {
    var missing = gpu("gpu-0", "n", "20f1/7", Bus.Presence.MISSING, List.of(), null);

    assertThat(new Links(List.of(missing), List.of(), FabricModels.BUILT_IN).find(connected("7")))
        .isEmpty();
  }

  private static Links links(String arrivals, GpuAttachment... attachments) {
    var gpus = new ArrayList<>(List.of(gpu("gpu-old", "20f1/1")));
    for (var each : arrivals == null ? List.<String>of() : List.of(arrivals.split(" "))) {
      gpus.add(gpu("gpu-" + (gpus.size() - 1), each));
    }
    return new Links(gpus, List.of(attachments), FabricModels.BUILT_IN);
  }
}
