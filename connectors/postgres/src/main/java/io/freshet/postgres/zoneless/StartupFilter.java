package io.freshet.postgres.zoneless;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;

/** Takes the TimeZone parameter out of the start-up message, and passes all else on. */
final class StartupFilter extends FilterOutputStream {
  private static final int HEADER = 8;
  private static final int PROTOCOL = 3;

  private boolean started;

  StartupFilter(OutputStream out) {
    super(out);
  }

  /** The driver writes the message in one piece: its length, its protocol, and the parameters. */
  @Override
  public void write(byte[] bytes, int offset, int length) throws IOException {
    ByteBuffer message = ByteBuffer.wrap(bytes, offset, length).slice();
    if (started
        || length <= HEADER
        || message.getInt(0) != length
        || message.getShort(4) != PROTOCOL) {
      out.write(bytes, offset, length);
      return;
    }
    started = true;
    String[] words = new String(bytes, offset + HEADER, length - HEADER, UTF_8).split("\0", -1);
    StringBuilder kept = new StringBuilder();
    for (int i = 0; !words[i].isEmpty(); i += 2) {
      if (!words[i].equals("TimeZone")) {
        kept.append(words[i]).append('\0').append(words[i + 1]).append('\0');
      }
    }
    byte[] parameters = kept.append('\0').toString().getBytes(UTF_8);
    ByteBuffer shorter = ByteBuffer.allocate(HEADER + parameters.length);
    out.write(shorter.putInt(shorter.capacity()).putInt(message.getInt(4)).put(parameters).array());
  }
}
