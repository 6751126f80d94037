package io.migslot.e2e.fabric;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.migslot.placement.fabric.Fabric;
import io.migslot.placement.fabric.liqid.LiqidSettings;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.Duration;
import java.util.HashMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.BeansException;
import org.springframework.boot.context.properties.bind.BindException;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.core.env.MapPropertySource;

/** The settings as Spring reads them. No Director is contacted. */
class LiqidWiringTest {
  private static final String URL = "http://127.0.0.1:1";

  @Test
  void withNoUrlThereIsNoFabric() {
    try (var context = start("system-pool=true")) {
      assertThat(context.getBeansOfType(Fabric.class)).isEmpty();
    }
  }

  @Test
  void aUrlIsEnough() {
    try (var context = start("url=" + URL)) {
      assertThat(context.getBeansOfType(Fabric.class)).hasSize(1);
      assertThat(context.getBean(LiqidSettings.class))
          .isEqualTo(
              new LiqidSettings(
                  URL,
                  null,
                  null,
                  LiqidSettings.Auth.BASIC,
                  null,
                  null,
                  false,
                  Duration.ofSeconds(60),
                  Duration.ofMinutes(5),
                  Duration.ZERO));
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "director:8080",
        "ftp://director",
        "http://director/liqid/api/v2",
        "http://director?password=hunter2",
        "http://director:99999",
        "http://u:hunter2@director",
        "http://u:hunter2 ^@director"
      })
  void refusesAUrlThatIsNotAnOriginWithoutShowingIt(String url) {
    assertThat(failure("url=" + url))
        .contains("migslot.fabric.liqid.url must be only http or https")
        // Spring's report of this one quotes the value.
        .doesNotContain("hunter2", BindException.class.getName());
  }

  @ParameterizedTest
  @CsvSource({
    "request-timeout=0s, request-timeout must be positive",
    "commit-timeout=-1s, commit-timeout must be positive",
    "step-pause=-1s, step-pause must not be negative",
    "auth=api-key, credentials-dir must be set",
    "ca-file=ca.crt, must use https",
    "auth=api-key credentials-dir=secret key-label=Slurm, key-label must be",
    "auth=api-key credentials-dir=secret key-label=../group/clear, key-label must be"
  })
  void namesABadSetting(String settings, String why) {
    assertThat(failure("url=" + URL + "\n" + settings.replace(' ', '\n'))).contains(why);
  }

  private static String failure(String settings) {
    var trace = new StringWriter();
    assertThrows(BeansException.class, () -> start(settings))
        .printStackTrace(new PrintWriter(trace));
    return trace.toString();
  }

  /** One name=value a line. */
  private static AnnotationConfigApplicationContext start(String settings) {
    var values = new HashMap<String, Object>();
    settings
        .lines()
        .map(line -> line.split("=", 2))
        .forEach(pair -> values.put("migslot.fabric.liqid." + pair[0], pair[1]));
    var context = new AnnotationConfigApplicationContext();
    context.getEnvironment().getPropertySources().addFirst(new MapPropertySource("test", values));
    context.scan(LiqidSettings.class.getPackageName());
    context.refresh();
    return context;
  }
}
