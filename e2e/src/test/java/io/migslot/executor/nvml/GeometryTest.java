package io.migslot.executor.nvml;

import static org.assertj.core.api.Assertions.assertThat;

import io.migslot.core.geometry.Catalogue;
import io.migslot.core.geometry.GpuModel;
import io.migslot.core.geometry.Span;
import io.migslot.e2e.driver.SimDriver;
import io.migslot.executor.driver.Device;
import io.migslot.executor.driver.Device.Instance;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

class GeometryTest extends OnSimulatedNode {
  static final List<String> MODELS =
      List.of(A100, "A100-PCIE-80GB", "A30", H100, "RTX-PRO-6000-Server");

  @ParameterizedTest
  @FieldSource("MODELS")
  void readsTheCataloguesModelWithMigOffAndOn(String key) {
    var expected = Catalogue.byPciDeviceId(SimDriver.pciDeviceId(key)).orElseThrow();
    assertThat(Catalogue.byProduct(SimDriver.product(key))).contains(expected);
    sim.plug(key, GPU, "1320221000123");

    assertThat(read(Device::model)).isEqualTo(expected);
    assertThat(read(Device::serial)).contains("1320221000123");
    assertThat(read(Device::instances)).isEmpty();
    sim.setMigMode(GPU, true);
    assertThat(read(Device::model)).isEqualTo(expected);
    assertThat(sim.log()).isEmpty();
  }

  @ParameterizedTest
  @FieldSource("MODELS")
  void createsCompletesAndDestroysAtEveryLegalOffset(String key) {
    plugWithMig(key, GPU);
    plugWithMig(key, OTHER);

    for (var profile : Catalogue.byProduct(SimDriver.product(key)).orElseThrow().profiles()) {
      for (int start : profile.starts()) {
        write(gpu -> gpu.create(profile.name(), start));
        var cut = sim.gpu(GPU).instances().getFirst();
        assertThat(cut.profile()).isEqualTo(profile.name());
        assertThat(cut.start()).isEqualTo(start);
        var whole = new Instance(profile.name(), profile.at(start), cut.uuid(), false);
        assertThat(read(Device::instances)).containsExactly(whole);
        write(gpu -> gpu.destroy(whole));

        sim.cutDivided(GPU, profile.name(), start);
        assertThat(read(Device::instances))
            .containsExactly(new Instance(profile.name(), profile.at(start), null, false));
        write(gpu -> gpu.create(profile.name(), start));
        assertThat(read(Device::instances)).containsExactly(whole);
        write(gpu -> gpu.destroy(whole));
        assertThat(read(Device::instances)).isEmpty();
      }
    }
    assertThat(sim.log()).isNotEmpty().allMatch(l -> l.startsWith(GPU) && l.endsWith("=SUCCESS"));
  }

  @Test
  void takesTheComputeProfileWithAllTheSms() {
    plugWithMig(H100, GPU);

    write(gpu -> gpu.create("1g.20gb", 0));
    write(gpu -> gpu.create("1g.10gb", 2));

    assertThat(sim.gpu(GPU).instances())
        .map(instance -> instance.computeProfiles())
        .containsExactly(List.of(7), List.of(0));
  }

  @Test
  void aGpuWithoutMigHasNoModeOrProfiles() {
    sim.plug("T4", GPU, "");

    assertThat(read(Device::model))
        .isEqualTo(new GpuModel("Tesla-T4", "turing", "1eb8", 15360, List.of()));
    assertThat(read(Device::mode)).isEmpty();
    assertThat(read(Device::serial)).isEmpty();
    assertThat(read(Device::instances)).isEmpty();
    assertRefused(() -> write(gpu -> gpu.setMigMode(true)), "turn MIG on", "Not Supported");
  }

  @Test
  void anOldDriverListsProfilesOnlyOnceMigIsOn() {
    sim.plug(A100, GPU, "");
    sim.profilesNeedMig(true);

    write(
        gpu -> {
          assertThat(gpu.model().profiles()).isEmpty();
          assertThat(gpu.setMigMode(true)).isEmpty();
          assertThat(gpu.model().profiles()).hasSize(7);
        });
  }

  @Test
  void anInstanceOfAnUnknownProfileStillTakesItsSpan() {
    plugWithMig(A100, GPU);
    var known = read(Device::model);
    sim.addFutureProfile(GPU);
    var uuid = sim.cut(GPU, "future", 3);

    assertThat(read(Device::instances))
        .containsExactly(new Instance("1g.5gb+unknown21", new Span(3, 1), uuid, false));
    assertThat(read(Device::model)).isEqualTo(known);
  }

  @Test
  void aGpuWhoseProfilesCannotBeListedDoesNotLookEmpty() {
    plugWithMig(A100, GPU);
    sim.cut(GPU, "7g.40gb", 0);
    sim.failNext("nvmlDeviceGetGpuInstanceProfileInfo", 1000, "NOT_SUPPORTED");

    assertRefused(() -> read(Device::instances), "lists no profiles");
  }
}
