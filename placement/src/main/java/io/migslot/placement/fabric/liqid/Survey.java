package io.migslot.placement.fabric.liqid;

import static io.migslot.placement.fabric.liqid.Director.FAILURES;
import static io.migslot.placement.fabric.liqid.Fields.hex;
import static io.migslot.placement.fabric.liqid.Fields.integer;
import static io.migslot.placement.fabric.liqid.Fields.malformed;
import static io.migslot.placement.fabric.liqid.Fields.text;
import static java.util.stream.Collectors.toUnmodifiableSet;

import io.migslot.placement.fabric.Fabric.Device;
import io.migslot.placement.fabric.liqid.Inventory.Gpu;
import io.migslot.placement.fabric.liqid.Inventory.Machine;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;

/** Joins the Director's lists into an {@link Inventory} of its NVIDIA GPUs. */
final class Survey {
  private static final long NVIDIA = 0x10de;
  private static final String NOT_APPLICABLE = "n/a";

  /** The words for faults are not published, so any word beyond these two counts as one. */
  private static final Pattern HEALTHY = Pattern.compile("active *\\| *online|online *\\| *active");

  private final Director director;
  private final List<Machine> machines;
  private final Map<String, Integer> freeIn = new HashMap<>();
  private final Map<String, Machine> attachedTo = new HashMap<>();
  private final Set<Long> ungrouped = new HashSet<>();
  private final Map<Long, String> serials = new HashMap<>();

  private Survey(Director director) {
    this.director = director;
    this.machines = machines(director);
  }

  static Inventory read(Director director) {
    return new Survey(director).inventory();
  }

  /** Like every reading, it fails while the Director has the wrong fabric selected. */
  static int fabricId(Director director) {
    var ids = director.read("fabric/id");
    if (ids.size() != 1 || !ids.getFirst().isInt()) throw malformed("fabric id");
    int id = ids.getFirst().intValue();
    var wanted = director.settings().fabricId();
    if (wanted == null || wanted == id) return id;
    throw FAILURES.unavailable(
        "the Director has fabric %d selected, not %d; select that one or correct the fabric id"
            .formatted(id, wanted));
  }

  static List<Machine> machines(Director director) {
    if (director.settings().fabricId() != null) fabricId(director);
    return director.read("machine").stream().map(Survey::machine).toList();
  }

  static Map<Integer, JsonNode> groups(Director director) {
    var groups = new TreeMap<Integer, JsonNode>();
    director.read("group").forEach(group -> groups.put(integer(group, "grp_id"), group));
    return groups;
  }

  static JsonNode coordinates(Director director) {
    var all = director.read("coordinates");
    if (all.size() != 1 || !all.getFirst().isObject()) throw malformed("coordinates");
    return all.getFirst();
  }

  private Inventory inventory() {
    var groups = groups(director);
    groups.keySet().forEach(this::readMembers);
    // Asked, not inferred: a GPU that moves during a reading can be missing from every group.
    director.read("status/gpu?filter=true").forEach(row -> ungrouped.add(hex(row, "dev_id")));
    director.read("device/info/gpu").forEach(this::noteSerial);
    var gpus = new TreeMap<Long, Gpu>();
    for (var status : director.read("status/gpu?filter=false")) {
      if (hex(status, "vid") != NVIDIA) continue;
      var gpu = gpu(status);
      if (gpus.put(hex(status, "dev_id"), gpu) != null) {
        throw FAILURES.unavailable("the Director lists GPU " + gpu.device().id() + " twice");
      }
    }
    return new Inventory(machines, groups, List.copyOf(gpus.values()));
  }

  /** Directors disagree on whether a group's list has its machines' GPUs, so both are asked. */
  private void readMembers(int group) {
    var query = "predevice?dev_type=gpu&grp_id=" + group;
    var rows = new ArrayList<>(director.read(query));
    for (var machine : machines) {
      if (machine.groupId() == group)
        rows.addAll(director.read(query + "&mach_id=" + machine.id()));
    }
    for (var row : rows) {
      var owner = text(row, "mach_id");
      if (!owner.equals(NOT_APPLICABLE)) attachedTo.put(text(row, "name"), withId(owner));
      else if (integer(row, "grp_id") == group) freeIn.put(text(row, "name"), group);
    }
  }

  private void noteSerial(JsonNode info) {
    var serial = info.path("serial_num").stringValue("");
    if (serial != null && !serial.isBlank() && !serial.strip().equals(NOT_APPLICABLE)) {
      serials.put(hex(info, "dev_id"), serial.strip());
    }
  }

  private Gpu gpu(JsonNode status) {
    long id = hex(status, "dev_id");
    var name = text(status, "name");
    var owner = attachedTo.get(name);
    var group = owner == null ? freeIn.get(name) : Integer.valueOf(owner.groupId());
    boolean inSystemPool = group == null && ungrouped.contains(id);
    boolean borrowable = inSystemPool && director.settings().systemPool();
    var state = status.path("device_state");
    boolean healthy = state.isString() && HEALTHY.matcher(state.stringValue().strip()).matches();
    var reachableBy =
        machines.stream()
            .filter(machine -> healthy && machine.hasHost())
            .filter(machine -> borrowable || Objects.equals(group, machine.groupId()))
            .map(Machine::name)
            .collect(toUnmodifiableSet());
    var device =
        new Device(
            Long.toHexString(id),
            pciDeviceId(status),
            serials.get(id),
            owner == null ? null : owner.name(),
            borrowable ? Inventory.SYSTEM_POOL : null,
            reachableBy);
    return new Gpu(device, status, healthy, inSystemPool, group, owner == null ? null : owner.id());
  }

  private Machine withId(String id) {
    return machines.stream()
        .filter(machine -> Integer.toString(machine.id()).equals(id))
        .findAny()
        .orElseThrow(() -> FAILURES.unavailable("a GPU's mach_id is not among the machines"));
  }

  private static Machine machine(JsonNode json) {
    var host = json.path("comp_name").stringValue("");
    boolean hasHost = host != null && !host.isEmpty() && !host.equals(NOT_APPLICABLE);
    return new Machine(
        integer(json, "mach_id"), text(json, "mach_name"), integer(json, "grp_id"), hasHost, json);
  }

  private static String pciDeviceId(JsonNode status) {
    long id = hex(status, "did");
    if (id >>> 16 != 0) throw malformed("did");
    return "%04x".formatted(id);
  }
}
