apiVersion: 1
providers:
  - name: tickertone
    type: file
    options:
      path: /etc/grafana/dashboards
