package io.migslot.e2e.fabric.contract;

import com.sun.net.httpserver.HttpsConfigurator;
import io.migslot.e2e.fabric.Hosts;
import io.migslot.e2e.fabric.redfish.RedfishRig;
import io.migslot.e2e.fabric.redfish.SimRedfish;
import io.migslot.placement.fabric.Fabric;

class RedfishContractTest extends FabricContract<SimRedfish> {
  @Override
  protected SimRedfish simulator(Hosts hosts, HttpsConfigurator tls) {
    return SimRedfish.start(0, hosts, tls);
  }

  @Override
  protected Fabric client(Connection connection) {
    return RedfishRig.plainClient(connection);
  }

  @Override
  void answerWithLinks() {
    sim.completion(SimRedfish.Completion.TASK);
  }

  @Override
  String moveLink(String text, String origin) {
    return text.replace("/redfish/v1/TaskService/Task", origin + "/redfish/v1/TaskService/Task");
  }
}
