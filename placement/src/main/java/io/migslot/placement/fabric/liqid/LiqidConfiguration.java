package io.migslot.placement.fabric.liqid;

import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

@Configuration(proxyBeanMethods = false)
@ConditionalOnProperty(LiqidSettings.PREFIX + ".url")
@EnableConfigurationProperties(LiqidSettings.class)
final class LiqidConfiguration {
  @Bean
  LiqidFabric liqidFabric(LiqidSettings settings) {
    return new LiqidFabric(settings);
  }
}
