package io.migslot.e2e.fabric.redfish;

import static org.assertj.core.api.Assertions.assertThat;

import io.migslot.placement.fabric.FabricException.Kind;
import io.migslot.placement.fabric.redfish.RedfishFabric;
import io.migslot.placement.fabric.redfish.RedfishSettings.Auth;
import java.util.Collections;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import org.junit.jupiter.api.Test;

class RedfishSessionTest extends RedfishRig {
  @Test
  void oneSessionServesEveryThreadAndEndsAtClose() throws Exception {
    try (var threads = Executors.newVirtualThreadPerTaskExecutor()) {
      Callable<Integer> read = () -> fabric.inventory().size();
      for (int round = 1; round <= 2; round++) {
        sim.expireSessions();
        for (var size : threads.invokeAll(Collections.nCopies(6, read))) {
          assertThat(size.get()).isEqualTo(1);
        }
        assertThat(sim.logins()).isEqualTo(round);
      }
    }

    ((RedfishFabric) fabric).close();

    fails(Kind.UNAVAILABLE, fabric::inventory);
    assertThat(sim.openSessions()).isZero();
  }

  @Test
  void aSessionThatExpiresJustBeforeTheActionIsReplaced() {
    tap.on(
        RedfishRig::isAction,
        call -> {
          tap.heal();
          sim.expireSessions();
          call.pass();
        });

    attach();

    assertThat(sim.log()).containsExactly("add gpu-0 a: 204");
    assertThat(sim.logins()).isEqualTo(2);
  }

  @Test
  void aRotationEndsTheOldSessionFirstEvenIfALogoutIsLost() throws Exception {
    sim.sessionLimit(1);
    fabric.inventory();
    sim.requireBasic(USER, "newer");
    writeSecret("newer");

    tap.on(call -> call.method.equals("DELETE"), _ -> {});
    fails(Kind.UNAVAILABLE, fabric::inventory);
    tap.heal();
    attach();

    assertThat(sim.logins()).isEqualTo(2);
    assertThat(sim.openSessions()).isEqualTo(1);
  }

  @Test
  void aServiceThatHonoursNoSessionDoesNotFillUp() {
    tap.on(call -> call.path.endsWith("/CompositionService"), call -> call.reply(401, ""));

    for (int i = 0; i < 3; i++) {
      assertThat(fails(Kind.UNAVAILABLE, fabric::inventory)).hasMessageContaining("HTTP 401");
    }

    assertThat(sim.openSessions()).isEqualTo(1);
  }

  @Test
  void theSessionLimitIsNamedAndBasicAvoidsIt() {
    sim.sessionLimit(0);
    assertThat(fails(Kind.UNAVAILABLE, this::attach)).hasMessageContaining("SessionLimitExceeded");

    auth = Auth.BASIC;
    restart(AMPLE, AMPLE);
    attach();

    assertSettled("+a");
    assertThat(sim.logins()).isZero();
  }

  @Test
  void aLoginWithoutATokenSuggestsBasic() {
    tap.on(call -> call.method.equals("POST"), call -> call.reply(201, "{}"));

    assertThat(fails(Kind.UNAVAILABLE, fabric::inventory)).hasMessageContaining("auth=basic");
  }
}
