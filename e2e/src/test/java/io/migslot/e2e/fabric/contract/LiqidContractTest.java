package io.migslot.e2e.fabric.contract;

import com.sun.net.httpserver.HttpsConfigurator;
import io.migslot.e2e.fabric.Hosts;
import io.migslot.e2e.fabric.SimLiqid;
import io.migslot.placement.fabric.Fabric;
import io.migslot.placement.fabric.liqid.LiqidFabric;
import io.migslot.placement.fabric.liqid.LiqidSettings;
import java.time.Duration;

class LiqidContractTest extends FabricContract<SimLiqid> {
  @Override
  protected SimLiqid simulator(Hosts hosts, HttpsConfigurator tls) {
    return tls == null ? SimLiqid.start(0, hosts) : SimLiqid.start(0, hosts, tls);
  }

  @Override
  protected Fabric client(Connection to) {
    return new LiqidFabric(
        new LiqidSettings(
            to.url().toString(),
            /* fabricId= */ null,
            to.credentialsDir(),
            LiqidSettings.Auth.BASIC,
            /* keyLabel= */ null,
            to.caFile(),
            /* systemPool= */ false,
            to.request(),
            to.commit(),
            Duration.ZERO));
  }

  @Override
  void answerWithLinks() {
    sim.commit(SimLiqid.Commit.ACCEPTED_THEN_SUCCESS);
  }

  @Override
  String moveLink(String text, String origin) {
    return text.replace(tap.url() + "/", origin + "/");
  }
}
