package io.migslot.placement.fabric.redfish;

import io.migslot.placement.fabric.FabricModels;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** Provides the fabric when a Redfish URL is set. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnProperty(RedfishSettings.PREFIX + ".url")
@EnableConfigurationProperties(RedfishSettings.class)
public final class RedfishConfiguration {
  @Bean
  RedfishFabric redfishFabric(RedfishSettings settings, FabricModels models) {
    return new RedfishFabric(settings, models);
  }
}
