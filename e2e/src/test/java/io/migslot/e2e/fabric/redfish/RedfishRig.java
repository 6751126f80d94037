package io.migslot.e2e.fabric.redfish;

import com.sun.net.httpserver.HttpsConfigurator;
import io.migslot.e2e.fabric.Hosts;
import io.migslot.e2e.fabric.contract.FabricRig;
import io.migslot.e2e.fabric.contract.Tap.Call;
import io.migslot.placement.fabric.Fabric;
import io.migslot.placement.fabric.FabricModels;
import io.migslot.placement.fabric.redfish.RedfishFabric;
import io.migslot.placement.fabric.redfish.RedfishSettings;
import io.migslot.placement.fabric.redfish.RedfishSettings.Auth;
import java.time.Duration;
import java.util.Map;
import java.util.function.Consumer;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** The fields are the settings of the next client. */
public abstract class RedfishRig extends FabricRig<SimRedfish> {
  Auth auth = Auth.SESSION;
  Duration inventoryTimeout = AMPLE;
  Map<String, String> models = Map.of();

  public static Fabric plainClient(Connection to) {
    return client(to, Auth.SESSION, AMPLE, Map.of());
  }

  @Override
  protected SimRedfish simulator(Hosts hosts, HttpsConfigurator tls) {
    return SimRedfish.start(0, hosts, tls);
  }

  @Override
  protected Fabric client(Connection to) {
    return client(to, auth, inventoryTimeout, models);
  }

  private static Fabric client(
      Connection to, Auth auth, Duration inventory, Map<String, String> models) {
    var url = to.url().toString();
    return new RedfishFabric(
        new RedfishSettings(
            url,
            to.credentialsDir(),
            to.caFile(),
            auth,
            to.request(),
            inventory,
            to.commit(),
            models),
        FabricModels.BUILT_IN);
  }

  static boolean isAction(Call call) {
    return call.path.startsWith(Resources.ACTIONS);
  }

  /** Edits each resource whose path ends so. */
  void edit(String pathEnd, Consumer<ObjectNode> edit) {
    tap.on(
        call -> call.path.endsWith(pathEnd),
        call ->
            call.rewrite(
                text -> {
                  var json = (ObjectNode) JsonMapper.shared().readTree(text);
                  edit.accept(json);
                  return json.toString();
                }));
  }
}
