# Connects as the role that `tickertone grant` creates, which can only read.
apiVersion: 1
datasources:
  - name: tickertone
    uid: tickertone
    type: postgres
    url: postgres:5432
    user: tickertone_reader
    isDefault: true
    jsonData:
      database: tickertone
      sslmode: disable
      postgresVersion: 1500
    secureJsonData:
      password: $TICKERTONE_READER_PASSWORD
