package io.migslot.placement.fabric.liqid;

import io.migslot.placement.fabric.Fabric.Device;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** One reading of the Director, with the JSON that writes send back. */
record Inventory(List<Machine> machines, Map<Integer, JsonNode> groups, List<Gpu> gpus) {
  /** The {@link Device#pool} of a GPU that is in no group. */
  static final String SYSTEM_POOL = "system";

  /** A machine with no host has no compute device yet. */
  record Machine(int id, String name, int groupId, boolean hasHost, JsonNode json) {}

  /** A GPU on a machine is in that machine's group. */
  record Gpu(
      Device device,
      JsonNode status,
      boolean healthy,
      boolean inSystemPool,
      @Nullable Integer groupId,
      @Nullable Integer machineId) {
    boolean freeFor(Machine machine) {
      return machineId == null && Objects.equals(groupId, machine.groupId());
    }
  }

  Optional<Machine> machine(String name) {
    return machines.stream().filter(machine -> machine.name().equals(name)).findAny();
  }

  Optional<Gpu> gpu(String id) {
    return gpus.stream().filter(gpu -> gpu.device().id().equals(id)).findAny();
  }

  JsonNode groupOf(Machine machine) {
    var group = groups.get(machine.groupId());
    if (group == null) throw Fields.malformed("group for a machine");
    return group;
  }

  boolean shows(String deviceId, String machine) {
    return gpu(deviceId).filter(gpu -> machine.equals(gpu.device().machine())).isPresent();
  }
}
