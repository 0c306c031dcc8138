openapi: 3.1.0
info:
  title: Freshet
  version: "1"
  description: |
    The API of a running pipeline. Any of its processes answers. Later releases may add fields.

    A request's line and headers may take 64 KiB, and its body 16 MiB. An unknown parameter is
    refused. With `Accept: application/x-ndjson`, a well-formed call of a command gets status 200,
    an empty line each second, and then its report or its failure on one line.

    A pipeline that has a token wants it. One that has none listens only on loopback, and refuses
    a foreign `Host` or `Origin`.
  license: {name: Apache-2.0, identifier: Apache-2.0}
servers:
  - url: /
security:
  - token: []
  - {}
paths:
  /:
    get:
      operationId: dashboard
      summary: The dashboard.
      security: []
      responses:
        "200":
          description: Its text.
          content:
            text/html: {schema: {type: string}}
        default: {$ref: "#/components/responses/Failure"}
  /assets/{file}:
    get:
      operationId: asset
      summary: One of the dashboard's files.
      security: []
      parameters:
        - name: file
          in: path
          required: true
          description: Its name.
          schema: {type: string}
      responses:
        "200":
          description: Its text.
          content:
            "*/*": {schema: {type: string}}
        default: {$ref: "#/components/responses/Failure"}
  /healthz:
    get:
      operationId: health
      summary: Whether the process lives.
      security: []
      responses:
        "200":
          description: It is so.
          content:
            text/plain: {schema: {type: string}}
        default: {$ref: "#/components/responses/Failure"}
  /readyz:
    get:
      operationId: readiness
      summary: Whether the process has started, and is not stopping.
      security: []
      responses:
        "200":
          description: It is so.
          content:
            text/plain: {schema: {type: string}}
        "503":
          description: It is starting or stopping.
          content:
            text/plain: {schema: {type: string}}
        default: {$ref: "#/components/responses/Failure"}
  /metrics:
    get:
      operationId: metrics
      summary: The metrics, for Prometheus.
      responses:
        "200":
          description: Its text.
          content:
            text/plain: {schema: {type: string}}
        default: {$ref: "#/components/responses/Failure"}
  /api/openapi.json:
    get:
      operationId: description
      summary: This description.
      responses:
        "200":
          description: Its text.
          content:
            application/json: {schema: {type: object}}
        default: {$ref: "#/components/responses/Failure"}
  /api/pipeline:
    get:
      operationId: pipeline
      summary: Which pipeline this is. It answers at once, also during the start.
      responses:
        "200":
          description: Its report.
          content:
            application/json: {schema: {$ref: "#/components/schemas/Pipeline"}}
        default: {$ref: "#/components/responses/Failure"}
  /api/status:
    get:
      operationId: status
      summary: The views, targets, processes and logs.
      responses:
        "200":
          description: Its report.
          content:
            application/json: {schema: {$ref: "#/components/schemas/Status"}}
        default: {$ref: "#/components/responses/Failure"}
  /api/overview:
    get:
      operationId: overview
      summary: The status without the logs, and with the flow, the sizes and the last five minutes. It does not wait for a start.
      parameters:
        - name: after_ms
          in: query
          description: Only the samples after this time, in milliseconds since 1970.
          schema: {type: integer, format: int64}
      responses:
        "200":
          description: Its report.
          content:
            application/json: {schema: {$ref: "#/components/schemas/Overview"}}
        default: {$ref: "#/components/responses/Failure"}
  /api/view:
    get:
      operationId: view
      summary: A view's SQL, plan and last refreshes. It does not wait for a start.
      parameters:
        - name: view
          in: query
          required: true
          description: Its name.
          schema: {type: string}
      responses:
        "200":
          description: Its report.
          content:
            application/json: {schema: {$ref: "#/components/schemas/Description"}}
        default: {$ref: "#/components/responses/Failure"}
  /api/tail:
    get:
      operationId: tail
      summary: A fast view's deltas, for as long as the caller stays.
      parameters:
        - name: view
          in: query
          required: true
          description: Its name.
          schema: {type: string}
        - name: per_second
          in: query
          description: At most so many deltas a second. The rest are only counted.
          schema: {type: integer, format: int64}
      responses:
        "200":
          description: One object a line, and empty lines between.
          content:
            application/x-ndjson: {schema: {$ref: "#/components/schemas/TailLine"}}
        default: {$ref: "#/components/responses/Failure"}
  /api/wait:
    post:
      operationId: wait
      summary: Returns once the views show all that the source had committed at the call.
      parameters:
        - name: view
          in: query
          description: By default all, of which a deferred one need only be filled.
          schema: {type: array, items: {type: string}}
        - name: timeout_ms
          in: query
          description: By default 60000.
          schema: {type: integer, format: int64}
      responses:
        "200":
          description: Its report.
          content:
            application/json: {schema: {$ref: "#/components/schemas/Views"}}
        default: {$ref: "#/components/responses/Failure"}
  /api/refresh:
    post:
      operationId: refresh
      summary: Refreshes now, and returns when that is visible.
      parameters:
        - name: name
          in: query
          required: true
          description: Views, each with the rest of its group, or groups.
          schema: {type: array, items: {type: string}}
        - name: complete
          in: query
          description: Computes fast views from the source's tables again.
          schema: {type: boolean}
        - name: no_atomic
          in: query
          description: Truncates and loads complete views.
          schema: {type: boolean}
      responses:
        "200":
          description: Its report.
          content:
            application/json: {schema: {$ref: "#/components/schemas/Views"}}
        default: {$ref: "#/components/responses/Failure"}
  /api/verify:
    post:
      operationId: verify
      summary: Compares the tables with the source's answers at one commit.
      parameters:
        - name: view
          in: query
          description: By default all.
          schema: {type: array, items: {type: string}}
        - name: repair
          in: query
          description: Rebuilds those that differ.
          schema: {type: boolean}
      responses:
        "200":
          description: Its report.
          content:
            application/json: {schema: {$ref: "#/components/schemas/Verdicts"}}
        default: {$ref: "#/components/responses/Failure"}
  /api/rebuild:
    post:
      operationId: rebuild
      summary: Recomputes from Kafka, and switches over atomically.
      parameters:
        - name: view
          in: query
          required: true
          description: The views.
          schema: {type: array, items: {type: string}}
        - name: from_source
          in: query
          description: Loads their tables again first.
          schema: {type: boolean}
      responses:
        "200":
          description: Its report.
          content:
            application/json: {schema: {$ref: "#/components/schemas/Views"}}
        default: {$ref: "#/components/responses/Failure"}
  /api/apply:
    post:
      operationId: apply
      summary: Makes the pipeline keep just a file's views.
      parameters:
        - name: file
          in: query
          description: The file's name, for errors.
          schema: {type: string}
        - name: dry_run
          in: query
          description: Only tells the steps.
          schema: {type: boolean}
      requestBody:
        required: true
        description: The views file, in UTF-8.
        content:
          text/plain: {schema: {type: string}}
      responses:
        "200":
          description: Its report.
          content:
            application/json: {schema: {$ref: "#/components/schemas/Applied"}}
        default: {$ref: "#/components/responses/Failure"}
  /api/drop:
    post:
      operationId: drop
      summary: Removes views with their tables and state.
      parameters:
        - name: view
          in: query
          required: true
          description: The views.
          schema: {type: array, items: {type: string}}
        - name: preserve_table
          in: query
          description: Leaves their tables.
          schema: {type: boolean}
      responses:
        "200":
          description: Its report.
          content:
            application/json: {schema: {$ref: "#/components/schemas/Dropped"}}
        default: {$ref: "#/components/responses/Failure"}
  /api/purge:
    post:
      operationId: purge
      summary: Trims the logs to their slowest reader.
      parameters:
        - name: release
          in: query
          description: A target or group to let go of first.
          schema: {type: string}
      responses:
        "200":
          description: Its report.
          content:
            application/json: {schema: {$ref: "#/components/schemas/Logs"}}
        default: {$ref: "#/components/responses/Failure"}
components:
  securitySchemes:
    token: {type: http, scheme: bearer, description: The value of FRESHET_HTTP_TOKEN.}
  responses:
    Failure:
      description: >-
        400 for a wrong call, file or query; 403 if it is not admitted; 404 for an unknown name or
        route; 409 if a view has failed or something is in the way; 500 for a bug; 503 for anything
        else, such as timed out, starting or stopped.
      content:
        application/json: {schema: {$ref: "#/components/schemas/Failure"}}
  schemas:
    Failure:
      type: object
      required: [error]
      properties:
        error: {$ref: "#/components/schemas/Error"}
    Error:
      type: object
      required: [code, message, fix]
      properties:
        code: {type: string, description: Stable. The manual lists them.}
        message: {type: string}
        fix: {type: string}
    Pipeline:
      type: object
      required: [name, source]
      properties:
        name: {type: string}
        source: {type: string, description: "Its URL, without a password."}
    Status:
      type: object
      required: [views, load, retries, source, targets, processes, logs, tails]
      properties:
        views:
          description: Each as it stands in the target where it stands worst.
          type: array
          items: {$ref: "#/components/schemas/View"}
        load: {anyOf: [{$ref: "#/components/schemas/Load"}, {type: "null"}]}
        retries:
          description: The faults that are being retried, and what else holds views back.
          type: array
          items: {type: string}
        source: {anyOf: [{$ref: "#/components/schemas/Source"}, {type: "null"}]}
        targets: {type: array, items: {$ref: "#/components/schemas/Target"}}
        processes: {type: array, items: {$ref: "#/components/schemas/Process"}}
        logs:
          description: Null if Kafka has not told of them within 2 s.
          type: [array, "null"]
          items: {$ref: "#/components/schemas/Log"}
        tails: {type: integer, format: int64, description: How many are being served.}
    Overview:
      type: object
      required: [views, load, retries, source, targets, processes, backlog, tables, trends]
      properties:
        views:
          description: Each as it stands in the target where it stands worst.
          type: array
          items: {$ref: "#/components/schemas/View"}
        load: {anyOf: [{$ref: "#/components/schemas/Load"}, {type: "null"}]}
        retries:
          description: The faults that are being retried, and what else holds views back.
          type: array
          items: {type: string}
        source: {anyOf: [{$ref: "#/components/schemas/Source"}, {type: "null"}]}
        targets: {type: array, items: {$ref: "#/components/schemas/Target"}}
        processes: {type: array, items: {$ref: "#/components/schemas/Process"}}
        backlog:
          description: The changes that capture has read, and that the slowest target does not show.
          type: [integer, "null"]
          format: int64
        tables: {type: array, items: {$ref: "#/components/schemas/Table"}}
        trends: {$ref: "#/components/schemas/Trends"}
    Views:
      type: object
      required: [views]
      properties:
        views: {type: array, items: {$ref: "#/components/schemas/View"}}
    View:
      type: object
      required: [view, state, refresh, timing, group, lag_ms, last_refresh, next_refresh, failures, error]
      properties:
        view: {type: string}
        state: {type: string, enum: [loading, live, failed, orphaned]}
        refresh: {type: [string, "null"], enum: [fast, complete, null]}
        timing: {type: [string, "null"]}
        group: {type: [string, "null"]}
        lag_ms: {type: [integer, "null"], format: int64}
        last_refresh: {type: [string, "null"], format: date-time}
        next_refresh: {type: [string, "null"], format: date-time}
        failures: {type: integer, format: int64, description: How many refreshes in a row have failed.}
        error: {type: [string, "null"]}
        waited_for: {type: string, enum: [commits, fill], description: Only from /api/wait.}
        tables:
          description: Only from /api/overview. Those that it reads or watches.
          type: array
          items: {type: string}
        state_bytes:
          description: Only from /api/overview. About how large its operators' state is.
          type: [integer, "null"]
          format: int64
    Load:
      type: object
      required: [rows, expected_rows]
      properties:
        rows: {type: integer, format: int64}
        expected_rows: {type: integer, format: int64}
    Source:
      type: object
      required: [held_bytes, limit_bytes, warnings]
      properties:
        held_bytes:
          description: The log that it keeps for this pipeline. Null if it frees its log by age.
          type: [integer, "null"]
          format: int64
        limit_bytes: {type: [integer, "null"], format: int64}
        warnings: {type: array, items: {type: string}}
    Target:
      type: object
      required: [target, views, retries]
      properties:
        target: {type: string}
        views: {type: array, items: {$ref: "#/components/schemas/View"}}
        retries: {type: array, items: {type: string}}
    Process:
      type: object
      required: [process, roles, active, tasks, standby_tasks]
      properties:
        process: {type: string}
        roles: {type: array, items: {type: string, enum: [capture, compute, sink]}}
        active: {type: array, items: {type: string, enum: [capture, compute, sink]}}
        tasks: {type: integer, format: int64}
        standby_tasks: {type: integer, format: int64}
    Table:
      type: object
      required: [table, changes, state_bytes]
      properties:
        table: {type: string}
        changes:
          description: How many capture has read. Null if the table is only watched.
          type: [integer, "null"]
          format: int64
        state_bytes:
          description: About how large its mirror is.
          type: [integer, "null"]
          format: int64
    Trends:
      type: object
      required: [times_ms, backlog, held_bytes, changes_per_second, lag_ms, rows_per_second]
      properties:
        times_ms:
          description: About one a second, in milliseconds since 1970.
          type: array
          items: {type: integer, format: int64}
        backlog: {$ref: "#/components/schemas/Samples"}
        held_bytes: {$ref: "#/components/schemas/Samples"}
        changes_per_second:
          description: By table.
          type: object
          additionalProperties: {$ref: "#/components/schemas/Samples"}
        lag_ms:
          description: By view.
          type: object
          additionalProperties: {$ref: "#/components/schemas/Samples"}
        rows_per_second:
          description: By view.
          type: object
          additionalProperties: {$ref: "#/components/schemas/Samples"}
    Samples: {type: array, items: {type: [number, "null"]}, description: One for each time. Null where it is not known.}
    Description:
      type: object
      required: [view, sql, columns, reasons, warnings, plan, state, histories]
      properties:
        view: {type: string}
        sql: {type: [string, "null"], description: Null for a table that cannot be copied.}
        columns: {type: array, items: {type: string}}
        reasons: {type: array, items: {type: string}, description: Why it is not fast.}
        warnings: {type: array, items: {type: string}}
        plan: {type: array, items: {type: string}, description: Empty unless it is fast.}
        state: {type: array, items: {type: string}, description: What its operators keep.}
        histories:
          description: Those of the targets that have answered within 2 s.
          type: array
          items: {$ref: "#/components/schemas/History"}
    History:
      type: object
      required: [target, refreshes]
      properties:
        target: {type: string}
        refreshes:
          description: The last ten, the newest first.
          type: array
          items: {$ref: "#/components/schemas/Refresh"}
    Refresh:
      type: object
      required: [reason, started_at, finished_at, rows_inserted, rows_deleted, error]
      properties:
        reason: {type: string}
        started_at: {type: string, format: date-time}
        finished_at: {type: string, format: date-time}
        rows_inserted: {type: integer, format: int64}
        rows_deleted: {type: integer, format: int64}
        error: {type: [string, "null"]}
    TailLine:
      description: First the columns, then deltas and counts of skipped ones, and perhaps a failure.
      oneOf:
        - {$ref: "#/components/schemas/Columns"}
        - {$ref: "#/components/schemas/Delta"}
        - {$ref: "#/components/schemas/Skipped"}
        - {$ref: "#/components/schemas/Failure"}
    Columns:
      type: object
      required: [view, columns]
      properties:
        view: {type: string}
        columns: {type: array, items: {type: string}}
    Delta:
      type: object
      required: [row, multiplicity, epoch, committed_at]
      properties:
        row:
          description: By column, as the source prints them.
          type: object
          additionalProperties: {type: [string, "null"]}
        multiplicity: {type: integer, format: int64}
        epoch: {type: integer, format: int64}
        committed_at: {type: string, format: date-time}
    Skipped:
      type: object
      required: [skipped]
      properties:
        skipped: {type: integer, format: int64, description: Only with per_second.}
    Verdicts:
      type: object
      required: [views]
      properties:
        views:
          description: One for each view in each target.
          type: array
          items: {$ref: "#/components/schemas/Verdict"}
    Verdict:
      type: object
      required: [view, outcome, target, bad, rows, missing, extra, note, samples]
      properties:
        view: {type: string}
        outcome: {type: string, enum: [equal, differs, repaired, undecided, failed]}
        target: {type: string}
        bad: {type: boolean}
        rows: {type: [integer, "null"], format: int64}
        missing: {type: [integer, "null"], format: int64}
        extra: {type: [integer, "null"], format: int64}
        note: {type: [string, "null"]}
        samples: {type: array, items: {$ref: "#/components/schemas/DifferingRow"}}
    DifferingRow:
      type: object
      required: [side, count, values]
      properties:
        side: {type: string, enum: [missing, extra]}
        count: {type: integer, format: int64}
        values: {type: array, items: {type: [string, "null"]}}
    Applied:
      type: object
      required: [steps, dry_run, notices, warnings]
      properties:
        steps: {type: array, items: {$ref: "#/components/schemas/Step"}}
        dry_run: {type: boolean}
        notices: {type: array, items: {type: string}}
        warnings: {type: array, items: {type: string}}
    Dropped:
      type: object
      required: [dropped, steps]
      properties:
        dropped: {type: array, items: {type: string}}
        steps: {type: array, items: {$ref: "#/components/schemas/Step"}}
    Step:
      type: object
      required: [action, subject, detail]
      properties:
        action: {type: string, enum: [add, change, retime, keep, orphan, load, watch, release]}
        subject: {type: string}
        detail: {type: string}
    Logs:
      type: object
      required: [logs]
      properties:
        logs: {type: array, items: {$ref: "#/components/schemas/Log"}}
    Log:
      type: object
      required: [log, topic, start_offset, end_offset, oldest, newest, bytes, held_by, readers]
      properties:
        log: {type: string}
        topic: {type: string}
        start_offset: {type: integer, format: int64}
        end_offset: {type: integer, format: int64}
        oldest: {type: [string, "null"], format: date-time}
        newest: {type: [string, "null"], format: date-time}
        bytes: {type: [integer, "null"], format: int64}
        held_by: {type: [string, "null"]}
        readers: {type: array, items: {$ref: "#/components/schemas/Reader"}}
    Reader:
      type: object
      required: [name, offset, standing]
      properties:
        name: {type: string}
        offset: {type: integer, format: int64}
        standing: {type: string, enum: [active, departed, released]}
