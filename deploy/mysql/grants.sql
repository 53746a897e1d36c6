-- What BINLOG needs, beyond the user's rights on its own database.
GRANT REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO 'catalog'@'%';
