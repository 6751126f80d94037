package io.migslot.webhook;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;

/** Starts the admission webhook. */
@SpringBootApplication(proxyBeanMethods = false)
public final class WebhookApplication {
  private WebhookApplication() {}

  public static void main(String[] args) {
    SpringApplication.run(WebhookApplication.class, args);
  }
}
