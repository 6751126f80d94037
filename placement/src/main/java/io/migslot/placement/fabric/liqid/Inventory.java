package io.migslot.placement.fabric.liqid;

import static java.util.stream.Collectors.toUnmodifiableSet;

import io.migslot.placement.fabric.Fabric.Device;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** One reading of the Director's machines and NVIDIA GPUs, with the JSON that writes send back. */
record Inventory(List<Machine> machines, List<Gpu> gpus) {
  private static final long NVIDIA = 0x10de;
  private static final String NOT_APPLICABLE = "n/a";
  private static final Pattern HEX = Pattern.compile("(?:0[xX])?0*(\\p{XDigit}{1,16})");
  private static final Pattern HEALTHY = Pattern.compile("active *\\| *online|online *\\| *active");

  /** A machine with no host has no compute device yet. */
  record Machine(int id, String name, int groupId, boolean hasHost, JsonNode json) {}

  /** The group is the one in whose free pool it is, or null. */
  record Gpu(Device device, JsonNode status, @Nullable JsonNode group) {
    boolean healthy() {
      return Inventory.healthy(status);
    }
  }

  static Inventory read(Director director, @Nullable Integer fabricId) {
    var machines = machines(director, fabricId);
    var freeIn = new HashMap<String, JsonNode>();
    var attachedTo = new HashMap<String, String>();
    for (var group : director.read("group")) {
      int id = integer(group, "grp_id");
      // Directors disagree on whether a group's list has its machines' GPUs, so both are asked.
      var query = "predevice?dev_type=gpu&grp_id=" + id;
      var rows = new ArrayList<>(director.read(query));
      for (var machine : machines) {
        if (machine.groupId() == id) rows.addAll(director.read(query + "&mach_id=" + machine.id()));
      }
      for (var row : rows) {
        var owner = text(row, "mach_id");
        if (!owner.equals(NOT_APPLICABLE))
          attachedTo.put(text(row, "name"), nameOf(owner, machines));
        else if (integer(row, "grp_id") == id) freeIn.put(text(row, "name"), group);
      }
    }
    freeIn.keySet().removeAll(attachedTo.keySet());

    var serials = serials(director);
    var gpus = new TreeMap<Long, Gpu>();
    for (var status : director.read("status/gpu?filter=false")) {
      if (hex(status, "vid") != NVIDIA) continue;
      long id = hex(status, "dev_id");
      var name = text(status, "name");
      var group = freeIn.get(name);
      var device =
          new Device(
              Long.toHexString(id),
              pciDeviceId(status),
              serials.get(id),
              attachedTo.get(name),
              null,
              group != null && healthy(status) ? members(group, machines) : Set.of());
      if (gpus.put(id, new Gpu(device, status, group)) != null) {
        throw Failures.unavailable("the Director lists GPU " + device.id() + " twice");
      }
    }
    return new Inventory(machines, List.copyOf(gpus.values()));
  }

  /** The part of a reading that closing an edit needs, so that a bad GPU row cannot hinder it. */
  static List<Machine> machines(Director director, @Nullable Integer fabricId) {
    if (fabricId != null) {
      var ids = director.read("fabric/id");
      if (ids.size() != 1 || !ids.getFirst().isInt()) throw malformed("fabric id");
      if (ids.getFirst().intValue() != fabricId) {
        throw Failures.unavailable(
            "the Director has fabric %s selected, not %d; select that one or correct the fabric id"
                .formatted(ids.getFirst(), fabricId));
      }
    }
    return director.read("machine").stream().map(Inventory::machine).toList();
  }

  static Optional<Machine> named(String name, List<Machine> machines) {
    return machines.stream().filter(machine -> machine.name().equals(name)).findAny();
  }

  Optional<Gpu> gpu(String id) {
    return gpus.stream().filter(gpu -> gpu.device().id().equals(id)).findAny();
  }

  boolean shows(String deviceId, String machine) {
    return gpu(deviceId).filter(gpu -> machine.equals(gpu.device().machine())).isPresent();
  }

  private static Machine machine(JsonNode json) {
    var host = json.path("comp_name").stringValue("");
    boolean hasHost = host != null && !host.isEmpty() && !host.equals(NOT_APPLICABLE);
    return new Machine(
        integer(json, "mach_id"), text(json, "mach_name"), integer(json, "grp_id"), hasHost, json);
  }

  private static Set<String> members(JsonNode group, List<Machine> machines) {
    return machines.stream()
        .filter(machine -> machine.hasHost() && machine.groupId() == integer(group, "grp_id"))
        .map(Machine::name)
        .collect(toUnmodifiableSet());
  }

  private static String nameOf(String machineId, List<Machine> machines) {
    return machines.stream()
        .filter(machine -> Integer.toString(machine.id()).equals(machineId))
        .map(Machine::name)
        .findAny()
        .orElseThrow(() -> Failures.unavailable("a GPU's mach_id is not among the machines"));
  }

  private static Map<Long, String> serials(Director director) {
    var serials = new HashMap<Long, String>();
    for (var info : director.read("device/info/gpu")) {
      var serial = info.path("serial_num").stringValue("");
      if (serial != null && !serial.isBlank() && !serial.strip().equals(NOT_APPLICABLE)) {
        serials.put(hex(info, "dev_id"), serial.strip());
      }
    }
    return serials;
  }

  /**
   * The words for faults are not published, so any word beyond the two known ones counts as one.
   */
  private static boolean healthy(JsonNode status) {
    var state = status.path("device_state");
    return state.isString() && HEALTHY.matcher(state.stringValue().strip()).matches();
  }

  private static String pciDeviceId(JsonNode status) {
    long id = hex(status, "did");
    if (id >>> 16 != 0) throw malformed("did");
    return "%04x".formatted(id);
  }

  /** The same id comes with different padding from different calls. */
  private static long hex(JsonNode object, String field) {
    var matcher = HEX.matcher(text(object, field));
    if (!matcher.matches()) throw malformed(field);
    return Long.parseUnsignedLong(matcher.group(1), 16);
  }

  private static String text(JsonNode object, String field) {
    if (!object.path(field).isString()) throw malformed(field);
    return object.path(field).stringValue();
  }

  private static int integer(JsonNode object, String field) {
    if (!object.path(field).isInt()) throw malformed(field);
    return object.path(field).intValue();
  }

  private static RuntimeException malformed(String field) {
    return Failures.unavailable(
        "the Director sent no valid " + field + "; it must speak REST API v2");
  }
}
