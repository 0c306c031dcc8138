package io.freshet.topology.streams;

import java.util.Map;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.streams.errors.ErrorHandlerContext;
import org.apache.kafka.streams.errors.ProductionExceptionHandler;

/**
 * Ends the topology when a record cannot be sent, where Streams would delete the local state and
 * try again. Streams creates it by its name, so it is public.
 */
public final class SendFaults implements ProductionExceptionHandler {
  @Override
  public Response handleError(
      ErrorHandlerContext context, ProducerRecord<byte[], byte[]> record, Exception fault) {
    return Response.fail();
  }

  @Override
  public void configure(Map<String, ?> settings) {}
}
