package io.migslot.e2e.fabric.redfish;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.migslot.placement.fabric.Fabric;
import io.migslot.placement.fabric.FabricModels;
import io.migslot.placement.fabric.redfish.RedfishConfiguration;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.beans.BeansException;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.core.env.MapPropertySource;

class RedfishConfigurationTest extends RedfishRig {
  @Test
  void thereIsNoFabricWithoutAUrl() {
    try (var context = context(Map.of("auth", "basic"))) {
      assertThat(context.getBeansOfType(Fabric.class)).isEmpty();
    }
  }

  @Test
  void theBeanFollowsTheSettingsAndLogsOutAtShutdown() {
    sim.pcieFunctions(false);
    sim.model(gpu, "Option 7.1");
    var settings =
        Map.of(
            "url", sim.url().toString(),
            "credentials-dir", secret.toString(),
            "models[Option 7.1]", "2331");

    try (var context = context(settings)) {
      fabric = context.getBean(Fabric.class);
      assertThat(fabric.machineAnnotation()).isEqualTo("migslot.io/redfish-system");
      assertThat(device().pciDeviceId()).isEqualTo("2331");
      assertThat(sim.openSessions()).isEqualTo(1);
    }

    assertThat(sim.openSessions()).isZero();
  }

  @ParameterizedTest
  @CsvSource({
    "https://u:hunter2@fabric.invalid, auth, basic, redfish.url must be only",
    "https://u:hunter2 @fabric.invalid, auth, basic, redfish.url must be only",
    "https://fabric.invalid/redfish/v1, auth, basic, redfish.url must be only",
    "https://u:hunter2@fabric.invalid, commit-timeout, 0s, commit-timeout must be positive",
    "https://u:hunter2@fabric.invalid, auth, token, redfish.auth",
    "https://u:hunter2@fabric.invalid, models.a30, 20b, four hex digits",
    "http://fabric.invalid, ca-file, ca.crt, must use https"
  })
  void aBadSettingIsNamedWithoutTheUrlsPassword(String url, String key, String value, String why) {
    var failure = assertThrows(BeansException.class, () -> context(Map.of("url", url, key, value)));

    var trace = new StringWriter();
    failure.printStackTrace(new PrintWriter(trace));
    assertThat(trace.toString()).contains(why).doesNotContain("hunter2");
  }

  private static AnnotationConfigApplicationContext context(Map<String, String> settings) {
    var properties = new HashMap<String, Object>();
    settings.forEach((key, value) -> properties.put("migslot.fabric.redfish." + key, value));
    var context = new AnnotationConfigApplicationContext();
    context.getEnvironment().getPropertySources().addFirst(new MapPropertySource("t", properties));
    context.registerBean(FabricModels.class, () -> FabricModels.BUILT_IN);
    context.register(RedfishConfiguration.class);
    context.refresh();
    return context;
  }
}
