package io.migslot.core;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class JsonBodyTest {
  @Test
  void anEndlessBodyIsRefusedAtTheLimit() {
    var endless =
        new InputStream() {
          @Override
          public int read() {
            return ' ';
          }

          @Override
          public int read(byte[] buffer, int offset, int length) {
            Arrays.fill(buffer, offset, offset + length, (byte) ' ');
            return length;
          }
        };

    assertThatThrownBy(() -> JsonBody.read(endless)).hasMessage("the body is larger than 8 MiB");
  }

  @ParameterizedTest
  @ValueSource(strings = {"{}", "{\"a\":1}", "{\"a\":null}", "{\"a\":\"\"}", "{\"a\":[\"b\"]}"})
  void aMissingStringIsNamed(String text) throws IOException {
    var body = JsonBody.read(new ByteArrayInputStream(text.getBytes(StandardCharsets.UTF_8)));

    assertThatThrownBy(() -> JsonBody.string(body, "/a"))
        .hasMessage("/a must be a non-empty string");
  }
}
