package io.migslot.e2e.fabric.redfish;

import io.migslot.e2e.fabric.redfish.Composition.Machine;
import io.migslot.e2e.fabric.redfish.SimRedfish.Etags;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Answers every GET. */
final class Resources {
  static final String ROOT = "/redfish/v1";
  static final String SYSTEMS = ROOT + "/Systems";
  static final String SESSIONS = ROOT + "/SessionService/Sessions";
  static final String TASKS = ROOT + "/TaskService/Tasks";
  static final String ACTIONS = ROOT + "/Oem/Actions";
  private static final String SERVICE = ROOT + "/CompositionService";
  static final String BLOCKS = SERVICE + "/ResourceBlocks";
  static final String ZONES = SERVICE + "/ResourceZones";

  private final Composition composition;
  private final Sessions sessions;
  private final Tasks tasks;
  private final Switches switches;

  Resources(Composition composition, Sessions sessions, Tasks tasks, Switches switches) {
    this.composition = composition;
    this.sessions = sessions;
    this.tasks = tasks;
    this.switches = switches;
  }

  static Map<String, Object> resource(String path, String type) {
    var id = path.substring(path.lastIndexOf('/') + 1);
    var json = new LinkedHashMap<String, Object>();
    json.put("@odata.id", path);
    json.put("@odata.type", "#" + type + "." + type.substring(0, type.indexOf('.')));
    json.put("Id", id);
    json.put("Name", id);
    return json;
  }

  static Map<String, String> link(String path) {
    return Map.of("@odata.id", path);
  }

  static List<Map<String, String>> links(Stream<String> paths) {
    return paths.map(Resources::link).toList();
  }

  Reply get(String path, int skip) {
    return switch (path) {
      case ROOT -> root();
      case SERVICE -> service();
      case ROOT + "/TaskService" -> taskService();
      case SYSTEMS ->
          page(
              path,
              skip,
              "ComputerSystem",
              composition.machines.values().stream().map(Machine::path));
      case BLOCKS -> page(path, skip, "ResourceBlock", blocks().map(Block::path));
      case ZONES -> page(path, skip, "Zone", blocks().map(b -> ZONES + "/" + b.zone).distinct());
      case SESSIONS -> page(path, skip, "Session", sessions.paths().stream());
      case TASKS -> page(path, skip, "Task", tasks.paths().stream());
      default -> tasks.get(path).orElseGet(() -> member(path));
    };
  }

  private Reply member(String path) {
    for (var machine : composition.machines.values()) {
      if (machine.path().equals(path)) return tagged(system(machine), machine.version);
    }
    for (var block : composition.blocks.values()) {
      if (path.equals(ZONES + "/" + block.zone)) return zone(path, block.zone);
      if (!(path + "/").startsWith(block.path() + "/")) continue;
      var json = new BlockResources(block, switches.pcieFunctions).all().get(path);
      if (json != null) return tagged(json, block.version);
    }
    return Reply.NOT_FOUND;
  }

  private static Reply root() {
    var json = resource(ROOT, "ServiceRoot.v1_20_0");
    json.put("RedfishVersion", "1.15.0");
    json.put("Systems", link(SYSTEMS));
    json.put("CompositionService", link(SERVICE));
    json.put("Tasks", link(ROOT + "/TaskService"));
    json.put("Links", Map.of("Sessions", link(SESSIONS)));
    return Reply.of(200, json);
  }

  private static Reply service() {
    var json = resource(SERVICE, "CompositionService.v1_2_3");
    json.put("ServiceEnabled", true);
    json.put("ResourceBlocks", link(BLOCKS));
    json.put("ResourceZones", link(ZONES));
    return Reply.of(200, json);
  }

  private static Reply taskService() {
    var json = resource(ROOT + "/TaskService", "TaskService.v1_2_1");
    json.put("Tasks", link(TASKS));
    return Reply.of(200, json);
  }

  private Map<String, Object> system(Machine machine) {
    var json = resource(machine.path(), "ComputerSystem.v1_27_0");
    json.put("SystemType", "Composed");
    json.put("PowerState", "On");
    var own = blocks().filter(block -> block.machines.contains(machine.id)).map(Block::path);
    json.put("Links", Map.of("ResourceBlocks", links(own)));
    json.put(
        "Actions",
        Map.of(
            "#ComputerSystem.AddResourceBlock", Map.of("target", machine.addTarget),
            "#ComputerSystem.RemoveResourceBlock", Map.of("target", machine.removeTarget)));
    return json;
  }

  private Reply zone(String path, String zone) {
    var json = resource(path, "Zone.v1_6_3");
    json.put("ZoneType", "ZoneOfResourceBlocks");
    var members = blocks().filter(block -> block.zone.equals(zone)).map(Block::path);
    json.put("Links", Map.of("ResourceBlocks", links(members)));
    return Reply.of(200, json);
  }

  /** The count is the page's and not the collection's, which is wrong once there are two pages. */
  private Reply page(String path, int skip, String type, Stream<String> paths) {
    var all = paths.toList();
    var members = links(all.stream().skip(skip).limit(switches.pageSize));
    var json = new LinkedHashMap<String, Object>();
    json.put("@odata.id", path);
    json.put("@odata.type", "#%1$sCollection.%1$sCollection".formatted(type));
    json.put("Name", type + " collection");
    json.put("Members", members);
    json.put("Members@odata.count", members.size());
    int next = skip + members.size();
    if (next < all.size()) json.put("Members@odata.nextLink", path + "?$skip=" + next);
    return Reply.of(200, json);
  }

  private Reply tagged(Map<String, Object> json, int version) {
    var etags = switches.etags;
    if (etags == Etags.IN_BODY) json.put("@odata.etag", etags.of(version));
    var reply = Reply.of(200, json);
    return etags == Etags.STRONG || etags == Etags.WEAK
        ? reply.with("ETag", etags.of(version))
        : reply;
  }

  private Stream<Block> blocks() {
    return composition.blocks.values().stream();
  }
}
