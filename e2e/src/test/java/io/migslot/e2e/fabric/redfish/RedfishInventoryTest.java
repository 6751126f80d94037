package io.migslot.e2e.fabric.redfish;

import static org.assertj.core.api.Assertions.assertThat;

import io.migslot.e2e.fabric.redfish.SimRedfish.Contents;
import io.migslot.e2e.fabric.redfish.SimRedfish.Flaw;
import io.migslot.placement.fabric.Fabric.Change;
import io.migslot.placement.fabric.Fabric.Device;
import io.migslot.placement.fabric.FabricException.Kind;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import tools.jackson.databind.json.JsonMapper;

class RedfishInventoryTest extends RedfishRig {
  @ParameterizedTest
  @EnumSource(names = "GPU", mode = EnumSource.Mode.EXCLUDE)
  void aBlockThatIsNotJustOneNvidiaGpuIsNeverListedOrMoved(Contents contents) {
    sim.addBlock("other", contents, CARD);
    var change = new Change("other", "a", null);

    for (boolean functions : List.of(true, false)) {
      sim.pcieFunctions(functions);
      assertThat(fabric.inventory()).extracting(Device::id).containsExactly(gpu);
    }
    fails(Kind.REFUSED, () -> fabric.attach(change, journal));
    sim.composeAsAdministrator("other", "a");
    fails(Kind.REFUSED, () -> fabric.detach(change, journal));
    fails(Kind.REFUSED, () -> fabric.detach(new Change("compute-a", "a", null), journal));

    assertThat(sim.log()).isEmpty();
  }

  @ParameterizedTest
  @EnumSource
  void aFlawedBlockIsListedButNotOffered(Flaw flaw) {
    sim.flaw(gpu, flaw);

    assertThat(device().reachableBy()).isEmpty();
    fails(Kind.REFUSED, this::attach);
    assertThat(sim.log()).isEmpty();
  }

  @ParameterizedTest
  @EnumSource
  void aBlockThatTurnsFlawedCanStillBeGivenBack(Flaw flaw) {
    attach();
    sim.flaw(gpu, flaw);

    detach();

    assertSettled("+a", "-a");
  }

  @Test
  void aSharedBlockIsNotTakenForOurs() {
    sim.flaw(gpu, Flaw.SHARING_ENABLED);
    sim.composeAsAdministrator(gpu, "b");
    fails(Kind.REFUSED, this::attach);
    sim.composeAsAdministrator(gpu, "a");
    fails(Kind.REFUSED, this::attach);

    assertThat(sim.log()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"nothing, Zones", "gpu-0, Zones", "ResourceZones/1, ResourceBlocks"})
  void aMachineReachesOnlyItsZoneWhicheverSideNamesIt(String resource, String silentLink) {
    sim.addMachineInOtherZone("far");
    edit(resource, json -> json.withObject("/Links").remove(silentLink));

    assertThat(device().reachableBy()).containsExactlyInAnyOrder("a", "b");
    assertThat(fails(Kind.REFUSED, () -> fabric.attach(change("far"), journal)))
        .hasMessageContaining("shares no zone");
  }

  @Test
  void aSystemWithoutTheActionReachesNothing() {
    edit("Systems/a", json -> json.remove("Actions"));

    assertThat(device().reachableBy()).containsExactly("b");
    assertThat(fails(Kind.REFUSED, this::attach)).hasMessageContaining("no AddResourceBlock");
  }

  @ParameterizedTest
  @CsvSource({"gpu-0, ComputerSystems", "Systems/a, ResourceBlocks"})
  void eitherSidesLinkShowsWhereABlockIs(String resource, String silentLink) {
    edit(resource, json -> json.withObject("/Links").remove(silentLink));

    attach();
    assertThat(device().machine()).isEqualTo("a");
    detach();

    assertSettled("+a", "-a");
  }

  @ParameterizedTest
  @CsvSource({"gpu-0", "Systems/a"})
  void aMemberThatIsGoneIsSkippedButNotTakenForDetached(String resource) {
    attach();
    tap.on(call -> call.path.endsWith(resource), call -> call.reply(404, ""));

    assertThat(fabric.inventory()).noneMatch(device -> device.machine() == null);
    assertThat(fails(Kind.UNAVAILABLE, this::detach)).hasMessageContaining("may be attached");
  }

  @Test
  void idsAreValidDistinctAndStable() {
    for (var id : List.of("GPU_1", "GPU.1", "gpu-1", "_", "-a", "G".repeat(200))) {
      sim.addBlock(id, Contents.GPU, CARD);
    }

    assertThat(fabric.inventory())
        .extracting(Device::id)
        .hasSize(7)
        .doesNotHaveDuplicates()
        .contains("gpu-1", "gpu-1-f974dfb78cce")
        .allMatch(id -> id.matches("[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?"));
    fabric.attach(new Change("gpu-1-f974dfb78cce", "a", null), journal);
    assertThat(sim.log()).containsExactly("add GPU_1 a: 204");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          # PCIe function | Model            | PCI id
          true            | Vendor Option 7  | 20f1
          false           | Vendor Option 7  | 2331
          false           | NVIDIA A30       | 20b2
          false           | A100 80GB PCIe   | 20b5
          false           | NVIDIA A100      |
          """)
  void theModelComesFromTheFunctionThenTheSettingThenTheCatalogue(
      boolean function, String model, String pciId) {
    models = Map.of("vendor option 7", "0x2331", "A30", "20B2");
    restart(AMPLE, AMPLE);
    sim.pcieFunctions(function);
    sim.model(gpu, model);

    assertThat(device().pciDeviceId()).isEqualTo(pciId);
  }

  @Test
  void readsEveryPageWhateverTheCountSays() {
    sim.addSpare(CARD);
    var whole = fabric.inventory();
    sim.pageSize(1);

    assertThat(fabric.inventory()).hasSize(2).isEqualTo(whole);
  }

  @Test
  void pagesThatGoInACircleAreAnError() {
    edit("/Systems", json -> json.put("Members@odata.nextLink", Resources.SYSTEMS));

    assertThat(fails(Kind.UNAVAILABLE, fabric::inventory)).hasMessageContaining("comes twice");
  }

  @Test
  void endlessPagesAreAnError() {
    var page = new AtomicInteger();
    tap.on(
        call -> call.path.startsWith(Resources.SYSTEMS),
        call ->
            call.reply(
                200,
                "{\"Members\": [], \"Members@odata.nextLink\": \"%s?page=%d\"}"
                    .formatted(Resources.SYSTEMS, page.incrementAndGet())));

    assertThat(fails(Kind.UNAVAILABLE, fabric::inventory)).hasMessageContaining("1000 pages");
  }

  @Test
  void anInventoryHasATimeLimitOfItsOwn() {
    inventoryTimeout = BRIEF;
    restart(AMPLE.multipliedBy(10), AMPLE);
    tap.on(call -> call.path.endsWith(gpu), call -> call.stall());

    assertThat(fails(Kind.UNAVAILABLE, fabric::inventory))
        .hasMessageContaining("inventory-timeout");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          /v1/                | CompositionService | null                       | no CompositionService
          /CompositionService | ServiceEnabled     | false                      | switched off
          /ResourceBlocks     | Members            | null                       | valid Members
          /ResourceBlocks     | Members            | [null]                     | valid Members/0
          /Systems/b          | Id                 | "a"                        | same Id
          /gpu-0              | Id                 | 7                          | valid Id
          /gpu-0              | Id                 | "compute-a"                | same Id
          /gpu-0              | CompositionStatus  | {}                         | CompositionState
          /gpu-0              | Links              | {"ComputerSystems": "a"}   | ComputerSystems
          /gpu-0              | Processors         | [{"@odata.id": "a b"}]     | not followed
          """)
  void aBadFieldIsNamed(String resource, String field, String value, String why) {
    edit(resource, json -> json.set(field, JsonMapper.shared().readTree(value)));

    assertThat(fails(Kind.UNAVAILABLE, fabric::inventory)).hasMessageContaining(why);
  }

  @ParameterizedTest
  @CsvSource({"/SessionService/Sessions", "/Systems?", "/Systems/a", "/Oem/Actions"})
  void followsAnAbsoluteLinkOnlyOnItsOwnOrigin(String link) throws Exception {
    sim.pageSize(1);
    var elsewhere = anotherTap();
    var path = '"' + Resources.ROOT + link;

    tap.always(c -> c.rewrite(s -> s.replace(path, "\"" + elsewhere.url() + path.substring(1))));
    assertThat(fails(Kind.UNAVAILABLE, this::attach)).hasMessageContaining("not followed");
    tap.always(c -> c.rewrite(s -> s.replace(path, "\"" + tap.url() + path.substring(1))));
    attach();

    assertThat(elsewhere.calls).isEmpty();
    assertSettled("+a");
  }
}
