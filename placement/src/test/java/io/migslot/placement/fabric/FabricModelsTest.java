package io.migslot.placement.fabric;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.migslot.core.geometry.Catalogue;
import io.migslot.core.geometry.GpuModel;
import io.migslot.core.geometry.Layout;
import io.migslot.core.geometry.Profile;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FabricModelsTest {
  private static final Path EXAMPLE = Path.of("../manifests/examples/catalogue.yaml");

  @Test
  void theExampleAddsToTheBuiltInModels() {
    var models = FabricModels.extendedBy(EXAMPLE);

    assertThat(models.byPciDeviceId("1eb8"))
        .contains(new GpuModel("Tesla-T4", "turing", "1eb8", 15360, List.of()));
    assertThat(models.byProduct("NVIDIA-H100-NVL").orElseThrow().profile("3g.47gb"))
        .contains(new Profile("3g.47gb", 3, 47488, 2, 4, List.of(0, 4)));
    assertThat(models.models()).containsAll(Catalogue.models());
  }

  @Test
  void aFileSavedOnWindowsReadsTheSame() throws IOException {
    var windows = "\uFEFF" + Files.readString(EXAMPLE).replace("\n", "\r\n");

    assertThat(parse(windows)).isEqualTo(FabricModels.extendedBy(EXAMPLE));
  }

  @Test
  void aUsersModelReplacesOurs() {
    var models =
        parse("models: [{product: Other, family: ampere, pciDeviceId: '0x20F1', memoryMiB: 1}]");

    assertThat(models.byPciDeviceId("20f1").map(GpuModel::product)).contains("Other");
  }

  @ParameterizedTest(name = "{2}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          family: turing  | kind: turing   | kind
          "1eb8"          | "1eb"          | pciDeviceId of Tesla-T4 must be four hex digits
          "1eb8"          | "2321"         | listed twice
          name: 3g.47gb   | name: big      | write it like 3g.20gb
          size: 8,        | size: 0,       | size and starts of 7g.94gb
          size: 8,        |                | size of 7g.94gb of NVIDIA-H100-NVL is missing
          size: 8,        | size: eight,   | line 19
          """)
  void aMistakeIsNamed(String right, String wrong, String message) throws IOException {
    var text = Files.readString(EXAMPLE).replace(right, wrong == null ? "" : wrong);

    assertThatThrownBy(() -> parse(text))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining(message);
  }

  @Test
  void aMissingFileNamesTheSetting() {
    assertThatThrownBy(() -> FabricModels.extendedBy(Path.of("absent.yaml")))
        .hasMessageStartingWith("migslot.fabric.catalogue absent.yaml");
  }

  @Property(tries = 1000, seed = "20261225")
  void aDamagedFileGivesUsableModelsOrAnError(@ForAll long seed) throws IOException {
    var random = new Random(seed);
    var text = new StringBuilder(Files.readString(EXAMPLE));
    var junk = List.of("", "-", "null", "[", "}", ": ", "\n", "*a", "99999999999", "\0", "~", "0");
    for (int i = 0; i <= random.nextInt(3); i++) {
      int at = random.nextInt(text.length());
      text.replace(at, at + random.nextInt(8), junk.get(random.nextInt(junk.size())));
    }

    FabricModels models;
    try {
      models = parse(text.toString());
    } catch (IllegalArgumentException e) {
      assertThat(e).message().isNotBlank();
      return;
    }
    assertThat(models.models())
        .flatExtracting(GpuModel::profiles)
        .allMatch(profile -> Layout.EMPTY.room(profile) > 0);
  }

  private static FabricModels parse(String text) {
    return FabricModels.parse(text.getBytes(StandardCharsets.UTF_8));
  }
}
