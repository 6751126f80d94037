package io.migslot.webhook.tls;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.MapConfigurationPropertySource;

class TlsSettingsTest {
  @ParameterizedTest
  @CsvSource({"poll, 1ms, 0s", "overlap, 4s, 3999ms", "life, 30m, 1799s"})
  void aTimeTooShortForASafeRenewalIsRefusedByName(String name, String least, String less) {
    assertThat(bind(name, least).selfIssued()).isFalse();
    assertThatThrownBy(() -> bind(name, less))
        .rootCause()
        .hasMessageStartingWith("migslot.tls." + name + " must");
  }

  private static TlsSettings bind(String name, String value) {
    var source = new MapConfigurationPropertySource(Map.of("migslot.tls." + name, value));
    return new Binder(source).bindOrCreate("migslot", TlsSettings.class);
  }
}
