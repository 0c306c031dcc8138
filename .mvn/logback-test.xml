<configuration>
  <appender name="console" class="ch.qos.logback.core.ConsoleAppender">
    <encoder>
      <pattern>%d{HH:mm:ss.SSS} %-5level %logger{0}: %msg%n</pattern>
    </encoder>
  </appender>
  <logger name="io.freshet" level="WARN"/>
  <logger name="org.testcontainers" level="OFF"/>
  <root level="ERROR">
    <appender-ref ref="console"/>
  </root>
</configuration>
