package io.migslot.e2e.fabric.redfish;

import static io.migslot.e2e.fabric.redfish.Resources.links;
import static io.migslot.e2e.fabric.redfish.Resources.resource;

import io.migslot.e2e.fabric.redfish.SimRedfish.Contents;
import io.migslot.e2e.fabric.redfish.SimRedfish.Flaw;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The JSON of one block and of what it holds. */
record BlockResources(Block block, boolean pcieFunctions) {
  /** By path. */
  Map<String, Map<String, Object>> all() {
    var all = new HashMap<String, Map<String, Object>>();
    all.put(block.path(), self());
    for (var path : processors().toList()) {
      var function = path + "/PCIeFunctions/0";
      all.put(path, processor(path, function));
      if (block.card != null) all.put(function, function(function, block.card.pciDeviceId()));
    }
    if (block.contents == Contents.GPU_AND_DRIVE) {
      all.put(drive(), resource(drive(), "Drive.v1_21_0"));
    }
    return all;
  }

  private Map<String, Object> self() {
    var json = resource(block.path(), "ResourceBlock.v1_4_3");
    json.put("ResourceBlockType", List.of(block.card == null ? "Compute" : "Processor"));
    json.put("Status", status(Flaw.UNHEALTHY_BLOCK));
    json.put(
        "CompositionStatus",
        Map.of(
            "CompositionState", block.state(),
            "Reserved", block.flaws.contains(Flaw.RESERVED),
            "SharingCapable", block.shared(),
            "SharingEnabled", block.shared(),
            "NumberOfCompositions", block.machines.size()));
    if (block.flaws.contains(Flaw.OTHER_CLIENT)) json.put("Client", "another-tenant");
    json.put("Processors", links(processors()));
    if (block.contents == Contents.GPU_AND_DRIVE) json.put("Drives", links(Stream.of(drive())));
    json.put(
        "Links",
        Map.of(
            "ComputerSystems",
                links(block.machines.stream().map(id -> Resources.SYSTEMS + "/" + id)),
            "Zones", links(Stream.of(Resources.ZONES + "/" + block.zone))));
    return json;
  }

  private Map<String, Object> processor(String path, String function) {
    var json = resource(path, "Processor.v1_22_0");
    json.put("Status", status(Flaw.UNHEALTHY_GPU));
    json.put("Model", block.model);
    if (block.card == null) {
      json.put("ProcessorType", "CPU");
      return json;
    }
    json.put("ProcessorType", block.contents == Contents.FPGA ? "FPGA" : "GPU");
    json.put("Manufacturer", foreign() ? "Other Graphics" : "NVIDIA Corporation");
    json.put("SerialNumber", block.card.serial());
    if (pcieFunctions) json.put("Links", Map.of("PCIeFunctions", links(Stream.of(function))));
    return json;
  }

  private Map<String, Object> function(String path, String deviceId) {
    var json = resource(path, "PCIeFunction.v1_6_0");
    json.put("FunctionId", 0);
    json.put("FunctionType", "Physical");
    json.put("VendorId", foreign() ? "0x1002" : "0x10DE");
    json.put("DeviceId", "0x" + deviceId);
    return json;
  }

  private boolean foreign() {
    return block.contents == Contents.OTHER_VENDORS_GPU;
  }

  private Map<String, String> status(Flaw flaw) {
    return Map.of("State", "Enabled", "Health", block.flaws.contains(flaw) ? "Critical" : "OK");
  }

  private Stream<String> processors() {
    return Stream.of("0", "1")
        .limit(block.contents == Contents.TWO_GPUS ? 2 : 1)
        .map(id -> block.path() + "/Processors/" + id);
  }

  private String drive() {
    return block.path() + "/Drives/0";
  }
}
