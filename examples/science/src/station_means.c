// The mean of each weather station's readings. A row holds one hour's readings of all stations.
//
// @kforge station_means
//   in    readings[hours][stations] range -40..50
//   out   means[stations]
//   shape hours=2048 stations=8192
void station_means(const float *readings, float *means, int hours, int stations)
{
    for (int station = 0; station < stations; station++) {
        means[station] = 0;
        for (int hour = 0; hour < hours; hour++)
            means[station] += readings[hour * stations + station];
        means[station] /= hours;
    }
}
